#include "merge/rewrite.h"

static void redirect(struct unit *unit, const type_id *replacement)
{
	struct graph *graph = &unit->graph;

	EACH (type, &graph->types)
		type->ref = replacement[type->ref];
	EACH (member, &graph->members)
		member->type = replacement[member->type];
	EACH (symbol, &unit->symbols)
		symbol->type = replacement[symbol->type];
	for (type_id id = 1; id < graph->types.count; id++)
		if (replacement[id] != id)
			*graph_type(graph, id) = (struct type){0};
}

static bool is_visible_definition(const struct type *type)
{
	return type->name && type->visibility == VISIBLE && type->kind != KIND_FORWARD;
}

/* Otherwise two copies of a type would differ where one has a forward and the other does not. */
static void complete_forwards(struct unit *unit, const struct map *clashes)
{
	const struct graph *graph = &unit->graph;
	SCOPED type_id *replacement = NEW(type_id, graph->types.count);
	SCOPED struct map definitions = {0};

	for (type_id id = graph->types.count - 1; id > 0; id--)
		if (is_visible_definition(graph_type(graph, id)))
			*map_at(&definitions, type_name_key(graph_type(graph, id))) = id;
	for (type_id id = 1; id < graph->types.count; id++) {
		struct type *type = graph_type(graph, id);

		replacement[id] = id;
		if (type->kind != KIND_FORWARD || type->visibility != VISIBLE)
			continue;
		if (map_get(clashes, type_name_key(type)))
			type->visibility = HIDDEN;
		else if (map_get(&definitions, type_name_key(type)))
			replacement[id] = map_get(&definitions, type_name_key(type));
	}
	redirect(unit, replacement);
}

void untangle_unit(struct unit *unit, const struct map *clashes)
{
	SCOPED struct map taken = {0};

	complete_forwards(unit, clashes);
	SCOPED type_id *first_alike = refine(&unit->graph, NULL);

	redirect(unit, first_alike);
	EACH (type, &unit->graph.types)
		if (is_visible_definition(type) && (*map_at(&taken, type_name_key(type)))++)
			type->visibility = HIDDEN;
}
