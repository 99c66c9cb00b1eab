#include "merge/rewrite.h"

enum use { USED_AS_ROW = 1, USED_WHOLE = 2 };

static uint8_t *find_uses(const struct unit *unit)
{
	const struct graph *graph = &unit->graph;
	uint8_t *uses = NEW(uint8_t, graph->types.count);

	EACH (type, &graph->types)
		uses[type->ref] |= type->kind == KIND_ARRAY ? USED_AS_ROW : USED_WHOLE;
	EACH (member, &graph->members)
		uses[member->type] |= USED_WHOLE;
	EACH (symbol, &unit->symbols)
		uses[symbol->type] |= USED_WHOLE;
	return uses;
}

/* Rows may be shared between arrays, so each array gets new ones, and the old become gaps. */
void reverse_dimensions(struct unit *unit)
{
	struct graph *graph = &unit->graph;
	const uint32_t count = graph->types.count;
	SCOPED uint8_t *uses = find_uses(unit);
	SCOPED struct type *old = memory_copy(graph->types.items, count * sizeof *old);

	for (type_id id = 1; id < count; id++) {
		if (old[id].kind != KIND_ARRAY)
			continue;
		if (uses[id] == USED_AS_ROW) {
			*graph_type(graph, id) = (struct type){0};
			continue;
		}
		struct type array = old[id];
		type_id element = array.ref;
		uint32_t rank = 1;

		for (; old[element].kind == KIND_ARRAY && rank < count; rank++) /* bounds a cycle */
			element = old[element].ref;
		array.ref = element;
		for (type_id row = old[id].ref; --rank; row = old[row].ref) {
			array.ref = graph_add(graph, array);
			array.size = old[row].size;
		}
		*graph_type(graph, id) = array;
	}
}
