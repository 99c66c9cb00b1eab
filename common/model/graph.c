#include "common/model/graph.h"

void graph_reset(struct graph *graph)
{
	vec_reset(&graph->types, 1);
	vec_reset(&graph->members, 0);
}

void graph_free(struct graph *graph)
{
	vec_free(&graph->types);
	vec_free(&graph->members);
}

type_id graph_add_copy(struct graph *graph, struct type type, const struct member *members)
{
	type.first = type.count ? graph->members.count : 0;
	if (type.count) {
		vec_reserve(&graph->members, (size_t)type.first + type.count);
		memcpy(graph_members(graph, &type), members, type.count * sizeof *members);
		graph->members.count += type.count;
	}
	return graph_add(graph, type);
}

const char *type_keyword(const struct type *type)
{
	static const char *const keywords[] = {"", "struct ", "union ", "enum "};

	return keywords[type_name_space(type)];
}

static bool size_follows_ref(uint8_t kind)
{
	return kind == KIND_ARRAY || (kind_is_alias(kind) && kind != KIND_SLICE);
}

static uint64_t size_given_ref(const struct type *type, uint64_t ref_size, uint8_t pointer_size)
{
	uint64_t size;

	if (type->kind == KIND_POINTER)
		return pointer_size;
	if (type->kind == KIND_ARRAY)
		return __builtin_mul_overflow(type->size, ref_size, &size) ? 0 : size;
	return size_follows_ref(type->kind) ? ref_size : type->size;
}

uint64_t *graph_sizes(const struct graph *graph, uint8_t pointer_size)
{
	uint64_t *sizes = NEW(uint64_t, graph->types.count);
	SCOPED bool *seen = NEW(bool, graph->types.count);
	index_list chain = {0};

	for (type_id start = 1; start < graph->types.count; start++) {
		for (type_id id = start; !seen[id]; id = graph_type(graph, id)->ref) {
			seen[id] = true;
			vec_push(&chain, id);
			if (!size_follows_ref(graph_type(graph, id)->kind))
				break;
		}
		while (chain.count) {
			const type_id id = vec_pop(&chain);
			const struct type *type = graph_type(graph, id);

			sizes[id] = size_given_ref(type, sizes[type->ref], pointer_size);
		}
	}
	vec_free(&chain);
	return sizes;
}

static type_id *find_ends(const struct graph *graph)
{
	type_id *ends = NEW(type_id, graph->types.count);
	SCOPED bool *seen = NEW(bool, graph->types.count);
	index_list chain = {0};

	for (type_id start = 1; start < graph->types.count; start++) {
		type_id id = start;

		for (; !seen[id] && kind_is_alias(graph_type(graph, id)->kind);
		     id = graph_type(graph, id)->ref) {
			seen[id] = true;
			vec_push(&chain, id);
		}
		if (!seen[id])
			ends[id] = id;
		while (chain.count)
			ends[vec_pop(&chain)] = ends[id];
	}
	vec_free(&chain);
	return ends;
}

/* Whether the tables answer for `id`, which a walk has reached in that many steps. */
static bool is_tabled(struct gauge *gauge, type_id id, uint32_t steps)
{
	enum { SHORT_WALK = 32 };

	if (id >= gauge->count && steps >= SHORT_WALK) {
		gauge_free(gauge);
		gauge->count = gauge->graph->types.count;
		gauge->sizes = graph_sizes(gauge->graph, gauge->pointer_size);
		gauge->ends = find_ends(gauge->graph);
	}
	return id < gauge->count;
}

uint64_t gauge_size(struct gauge *gauge, type_id id)
{
	uint64_t size = 1;

	for (uint32_t steps = 0;; steps++) {
		const struct type *type = graph_type(gauge->graph, id);
		const bool is_known = is_tabled(gauge, id, steps);
		const uint64_t factor =
			is_known ? gauge->sizes[id] : size_given_ref(type, 1, gauge->pointer_size);

		if (__builtin_mul_overflow(size, factor, &size))
			return 0;
		if (is_known || !size_follows_ref(type->kind))
			return size;
		id = type->ref;
	}
}

type_id gauge_resolve(struct gauge *gauge, type_id id)
{
	for (uint32_t steps = 0; kind_is_alias(graph_type(gauge->graph, id)->kind); steps++) {
		if (is_tabled(gauge, id, steps))
			return gauge->ends[id];
		id = graph_type(gauge->graph, id)->ref;
	}
	return id;
}

void gauge_free(struct gauge *gauge)
{
	free(gauge->sizes);
	free(gauge->ends);
	*gauge = (struct gauge){.graph = gauge->graph, .pointer_size = gauge->pointer_size};
}

type_id graph_order_by_value(const struct graph *graph, index_list *order)
{
	enum { UNSEEN, OPEN, DONE };
	struct frame {
		type_id id;
		uint32_t edge;
	};
	SCOPED uint8_t *state = NEW(uint8_t, graph->types.count);
	VEC(struct frame) stack = {0};
	type_id found = NO_TYPE;

	state[NO_TYPE] = DONE;
	for (type_id start = 1; start < graph->types.count && !found; start++) {
		if (state[start] == UNSEEN)
			vec_push(&stack, {start, 0});
		while (stack.count && !found) {
			struct frame *top = vec_last(&stack);
			const struct type *type = graph_type(graph, top->id);

			state[top->id] = OPEN;
			if (!kind_holds_by_value(type->kind) ||
			    top->edge == type_edge_count(type)) {
				state[top->id] = DONE;
				vec_push(order, vec_pop(&stack).id);
				continue;
			}
			const type_id next = *graph_edge(graph, top->id, top->edge++);

			if (state[next] == OPEN)
				found = next;
			else if (state[next] == UNSEEN)
				vec_push(&stack, {next, 0});
		}
	}
	vec_free(&stack);
	return found;
}
