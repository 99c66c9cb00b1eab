/* Facts that only BTF has. The converter does not gather them in vain, so these come from BTF. */
#include "common/lower/pass.h"

/* The verifier refuses a typedef with no name and a tag with no text, and neither says anything. */
static bool is_blank(const struct pass *pass, const struct type *type)
{
	return pass->format->dialect.obeys_verifier &&
	       (kind_is_annotation(type->kind) ? !graph_members(pass->graph, type)->name
					       : type->kind == KIND_TYPEDEF && !type->name);
}

static bool is_dropped_tag(const struct pass *pass, const struct type *type)
{
	return is_blank(pass, type) ||
	       (type->kind == KIND_TYPE_TAG
			? !pass->keeps->type_tags
			: type->kind == KIND_DECL_TAG && !pass->keeps->decl_tags);
}

/* For each type, what is left of it without those tags. */
static type_id *look_through_tags(const struct pass *pass)
{
	const struct graph *graph = pass->graph;
	type_id *bare = NEW(type_id, graph->types.count);
	SCOPED bool *is_seen = NEW(bool, graph->types.count);
	SCOPED index_list chain = {0};

	for (type_id start = 1; start < graph->types.count; start++) {
		type_id id = start;

		for (; !is_seen[id] && is_dropped_tag(pass, graph_type(graph, id));
		     id = graph_type(graph, id)->ref) {
			is_seen[id] = true;
			vec_push(&chain, id);
		}
		if (!is_seen[id])
			bare[id] = id;
		while (chain.count)
			bare[vec_pop(&chain)] = bare[id];
	}
	return bare;
}

static void drop_tags(const struct pass *pass)
{
	const struct graph *graph = pass->graph;
	SCOPED type_id *bare = look_through_tags(pass);

	EACH (type, &graph->types) {
		if (is_dropped_tag(pass, type)) {
			if (!is_blank(pass, type))
				pass_lose(pass, LOSS_TYPE, "the tag '%s' is left out",
					  pass_text(pass, graph_members(graph, type)->name));
			*type = (struct type){0};
		}
		type->ref = bare[type->ref];
	}
	EACH (member, &graph->members)
		member->type = bare[member->type];
	EACH (symbol, &pass->unit->symbols)
		symbol->type = bare[symbol->type];
}

void drop_unkept_facts(struct pass *pass)
{
	struct graph *graph = pass->graph;
	const uint32_t concerned = 1U << KIND_FLOAT | 1U << KIND_TYPE_TAG | 1U << KIND_DECL_TAG |
				   (uint32_t)pass->format->dialect.obeys_verifier << KIND_TYPEDEF |
				   (pass->keeps->parameter_names ? 0 : 1U << KIND_FUNCTION);
	bool has_dropped_tags = false;

	for (type_id id = 1; id < graph->types.count; id++) {
		if (!(concerned >> graph_type(graph, id)->kind & 1))
			continue;
		const struct type type = *graph_type(graph, id);

		has_dropped_tags |= is_dropped_tag(pass, &type);
		for (uint32_t i = 0;
		     type.kind == KIND_FUNCTION && !pass->keeps->parameter_names && i < type.count;
		     i++)
			graph_members(graph, &type)[i].name = NO_NAME;
		if (type.kind != KIND_FLOAT || type.encoding != FLOAT_HALF ||
		    pass->keeps->half_floats)
			continue;
		const type_id bytes = graph_add(graph, pass_bytes(pass, type.size));

		pass_lose(pass, LOSS_TYPE,
			  "CTF has no kind for '%s', which is written as 2 plain bytes",
			  pass_text(pass, type.name));
		*graph_type(graph, id) =
			(struct type){.kind = KIND_TYPEDEF, .name = type.name, .ref = bytes};
	}
	if (has_dropped_tags)
		drop_tags(pass);
}
