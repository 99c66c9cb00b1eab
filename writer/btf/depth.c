/*
 * The verifier takes records in order, and from each follows the references that it has not yet
 * resolved, up to 32 deep. So of structs that are nested 40 deep, the outermost cannot come first.
 *
 * A type's *height* is the longest such path from it. Types keep their order, except that those of
 * height 24 to 47 come after all lower ones, and so on. Real programs have none that high.
 */
#include "common/model/walk.h"
#include "writer/btf/encoder.h"

/* A path may leave its band for a short way: see follow(). */
enum { SHORT_CHAIN = 6, BAND = BTF_MAX_DEPTH - SHORT_CHAIN - 2 };

static bool is_near_pointer(const struct graph *graph, type_id id)
{
	for (int steps = 0; steps < SHORT_CHAIN && kind_is_alias(graph_type(graph, id)->kind);
	     steps++)
		id = graph_type(graph, id)->ref;
	return graph_type(graph, id)->kind == KIND_POINTER;
}

/*
 * From a struct or an array the verifier enters no pointer, and from a pointer nothing but
 * pointers, typedefs and qualifiers. The few of those between a member and its pointer are left out
 * too, or every list with a typedef would be a cycle.
 */
static inline uint32_t follow(const void *context, uint32_t id, uint32_t edge)
{
	const struct graph *graph = context;
	const struct type *type = graph_type(graph, id);

	if (edge >= type_edge_count(type))
		return WALK_END;
	const type_id next = *graph_edge(graph, id, edge);
	const uint8_t kind = graph_type(graph, next)->kind;

	if (type->kind == KIND_POINTER)
		return kind == KIND_POINTER || kind_is_alias(kind) ? next : NO_TYPE;
	if (kind_is_alias(type->kind))
		return kind == KIND_FUNCTION ? NO_TYPE : next;
	return type->kind != KIND_FUNCTION && is_near_pointer(graph, next) ? NO_TYPE : next;
}

struct placed {
	uint32_t band, position;
	type_id id;
};

static int compare_bands(const void *left, const void *right)
{
	const struct placed *a = left, *b = right;

	return a->band != b->band ? ORDER(a->band, b->band) : ORDER(a->position, b->position);
}

void btf_limit_depth(struct btf_encoder *encoder)
{
	const struct graph *graph = encoder->graph;
	SCOPED uint32_t *heights = NEW(uint32_t, graph->types.count);
	SCOPED index_list order = {0};
	SCOPED VEC(struct placed) placed = {0};
	uint32_t highest = 0;

	walk_order(graph->types.count, follow, graph, &order);
	EACH (id, &order) {
		for (uint32_t edge = 0, next; (next = follow(graph, *id, edge)) != WALK_END; edge++)
			heights[*id] = MAX(heights[*id], heights[next] + 1);
		highest = MAX(highest, heights[*id]);
	}
	for (uint32_t i = 0; highest > BAND && i < encoder->order.count; i++)
		vec_push(&placed,
			 {heights[encoder->order.items[i]] / BAND, i, encoder->order.items[i]});
	vec_sort(&placed, compare_bands);
	for (uint32_t i = 0; i < placed.count; i++)
		encoder->order.items[i] = placed.items[i].id;
}
