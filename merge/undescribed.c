/*
 * With -femit-struct-debug-baseonly, GCC describes a header's structs in one unit, and only
 * declares them in the others. A tag ties the two together. A struct without one has only its
 * typedef:
 *
 *	count.c:  typedef struct { int value; } count_t;
 *	main.c:   typedef struct __undescribed count_t;		as the converter writes it
 *
 * If the units describe such a typedef in just one way, every shape that refers to the incomplete
 * one is made again with that in its place. What stays incomplete is reported.
 */
#include "common/format/machcpu.h"
#include "merge/state.h"

struct completion {
	struct merger *merger;
	uint32_t count;	       /* of the shapes before any was made again */
	bool *is_incomplete;   /* by shape */
	shape_id *replacement; /* by shape, once it has been visited */
	struct map described;  /* a typedef's name to its one complete shape, or to SEVERAL */
	VEC(struct member) scratch;
};

#define SEVERAL UINT32_MAX

static bool is_named_typedef(const struct type *type)
{
	return type->kind == KIND_TYPEDEF && type->visibility == VISIBLE;
}

/* It leads to an undescribed struct with no other name on the way. */
static void find_incomplete(struct completion *completion, string_id undescribed)
{
	bool *is_incomplete = completion->is_incomplete;

	for (shape_id id = 1; id < completion->count; id++) {
		const struct type *type = &merger_shape(completion->merger, id)->type;
		const struct type *target = &merger_shape(completion->merger, type->ref)->type;

		is_incomplete[id] =
			type->kind == KIND_FORWARD
				? type->name == undescribed
				: is_incomplete[type->ref] && target->kind != KIND_TYPEDEF;
	}
	EACH (unit, &completion->merger->units) {
		EACH (held, &unit->held) {
			const struct type *type =
				&merger_shape(completion->merger, held->shape)->type;

			if (!is_named_typedef(type) || is_incomplete[held->shape])
				continue;
			uint32_t *only = map_at(&completion->described, type->name);

			*only = !*only || *only == held->shape ? held->shape : SEVERAL;
		}
	}
}

/* The complete typedef that stands for an incomplete one, or NO_SHAPE. */
static shape_id complete_typedef(const struct completion *completion, shape_id id)
{
	const struct type *type = &merger_shape(completion->merger, id)->type;
	const shape_id only = completion->is_incomplete[id] && is_named_typedef(type)
				      ? map_get(&completion->described, type->name)
				      : NO_SHAPE;

	return only == SEVERAL ? NO_SHAPE : only;
}

static shape_id remake(struct completion *completion, shape_id id)
{
	const struct shape *old = merger_shape(completion->merger, id);
	const size_t size = sizeof *old + old->type.count * sizeof *old->members;

	vec_reserve(&completion->scratch, size / sizeof *old->members + 1);
	struct shape *shape = memcpy(completion->scratch.items, old, size);

	shape->type.ref = completion->replacement[old->type.ref];
	for (uint32_t i = 0; i < old->type.count; i++)
		shape->members[i].type = completion->replacement[old->members[i].type];
	return intern(&completion->merger->shapes, shape, size);
}

/* Depth first. A shape stands for itself while it is open, which ends any cycle. */
static void replace(struct completion *completion, shape_id start)
{
	shape_id *replacement = completion->replacement;
	VEC(struct {
		shape_id id;
		uint32_t edge;
	}) stack = {0};

	replacement[start] = start;
	vec_push(&stack, {start, 0});
	while (stack.count) {
		const shape_id id = vec_last(&stack)->id;
		const shape_id complete = complete_typedef(completion, id);
		const struct shape *shape = merger_shape(completion->merger, id);
		const uint32_t edge = vec_last(&stack)->edge++;

		if (edge == (complete ? 1 : type_edge_count(&shape->type))) {
			replacement[id] = complete ? replacement[complete] : remake(completion, id);
			stack.count--;
			continue;
		}
		const shape_id next = complete ? complete : shape_edge(shape, edge);

		if (next && !replacement[next]) {
			replacement[next] = next;
			vec_push(&stack, {next, 0});
		}
	}
	vec_free(&stack);
}

static void update_unit(const struct completion *completion, struct unit_record *unit)
{
	SCOPED struct map listed = {0};
	uint32_t kept = 0;

	EACH (held, &unit->held) {
		const shape_id shape = completion->replacement[held->shape];

		if (!(*map_at(&listed, shape))++)
			unit->held.items[kept++] =
				(struct held){shape & MAX_SHAPE, held->is_loose, false};
	}
	unit->held.count = kept;
	EACH (symbol, &unit->symbols)
		symbol->type = completion->replacement[symbol->type];
}

static string_id undescribed_name(const struct merger *merger)
{
	return string_find(merger->request.strings, UNDESCRIBED_TAG, sizeof UNDESCRIBED_TAG - 1);
}

void complete_typedefs(struct merger *merger)
{
	const string_id undescribed = undescribed_name(merger);

	if (!undescribed)
		return;
	const uint32_t count = intern_count(&merger->shapes);
	SCOPED bool *is_incomplete = NEW(bool, count);
	SCOPED shape_id *replacement = NEW(shape_id, count);
	struct completion completion = {merger, count, is_incomplete, replacement, {0}, {0}};

	find_incomplete(&completion, undescribed);
	for (shape_id id = 1; id < count; id++)
		if (!replacement[id])
			replace(&completion, id);
	EACH (unit, &merger->units)
		if (unit->role != UNIT_BASE)
			update_unit(&completion, unit);
	map_free(&completion.described);
	vec_free(&completion.scratch);
}

static void report(const struct merger *merger, struct gauge *gauge, node_id node)
{
	const struct strings *strings = merger->request.strings;
	const struct type *type = graph_type(&merger->graph, node);

	if (!type->name)
		type = graph_type(&merger->graph, gauge_resolve(gauge, node));
	losses_add(merger->request.losses, LOSS_TYPE, NO_NAME,
		   "%s%s is only declared, as with -femit-struct-debug-baseonly, so it has no size",
		   type_keyword(type), string_text(strings, type->name));
}

void report_undescribed(const struct merger *merger, const index_list *used)
{
	const struct graph *graph = &merger->graph;
	const string_id undescribed = undescribed_name(merger);
	struct gauge gauge = {.graph = graph};
	SCOPED bool *is_declared = NEW(bool, graph->types.count);

	EACH (node, used) {
		const struct type *type = graph_type(graph, *node);
		const struct type *end = graph_type(graph, gauge_resolve(&gauge, *node));

		is_declared[*node] = end->kind == KIND_FORWARD;
		if (is_declared[*node] && end->name == undescribed && type->kind == KIND_TYPEDEF)
			report(merger, &gauge, *node);
	}
	EACH (node, used) {
		const struct type *type = graph_type(graph, *node);
		const bool holds =
			(kind_is_record(type->kind) || type->kind == KIND_ARRAY) &&
			merger->units.items[merger->nodes.items[*node].unit].role == UNIT_COMPILED;

		for (uint32_t edge = 0; holds && edge < type_edge_count(type); edge++) {
			const node_id held = *graph_edge(graph, *node, edge);

			if (is_declared[held] &&
			    !machcpu_member(graph, merger->request.strings, type))
				report(merger, &gauge, held);
		}
	}
	EACH (binding, &merger->bindings)
		if (is_declared[binding->node] && binding->symbol->linkage != LINKAGE_DECLARED &&
		    merger->units.items[binding->unit].role == UNIT_COMPILED)
			report(merger, &gauge, binding->node);
	gauge_free(&gauge);
}
