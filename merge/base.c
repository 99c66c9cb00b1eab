/*
 * A *base* is a dictionary that the output builds on, such as the kernel for a module. It comes as
 * one more unit, of the types that could matter (see reader/base.c), and these rules make it
 * special:
 *
 *   - It never changes. Its types are the first nodes of the graph, in their order, and a node that
 *     comes out like one of them is folded into it.
 *   - Its definition of a name wins whatever the votes, and it casts none.
 *   - A unit's named type that has the shape of one of the base's is that type.
 *
 * The last has one exception. Say that the base was built where `struct inner` is only declared:
 *
 *	base:	struct inner;  typedef struct inner inner_t;
 *	unit:	struct inner { int x; };  typedef struct inner inner_t;
 *		struct outer { inner_t in; };
 *
 * The two typedefs have one shape, but the base's is *hollow*: it holds a forward by value. With
 * it, `outer` would have a member of no size, so the unit keeps its own. Behind a pointer that is
 * no harm.
 */
#include "common/model/sketch.h"
#include "merge/state.h"

static string_id leaf_of(const struct merger *merger, shape_id id)
{
	for (int steps = 0; id && steps < MAX_SKETCH_STEPS; steps++) {
		const struct type *type = &merger_shape(merger, id)->type;

		if (sketch_ends_at(type->kind, type->name))
			return type->kind <= KIND_FLOAT ? NO_NAME : type->name;
		id = type->ref;
	}
	return NO_NAME;
}

void merger_sketch(const struct merger *merger, struct map *sketches)
{
	for (shape_id id = 1; id < intern_count(&merger->shapes); id++) {
		const struct shape *shape = merger_shape(merger, id);
		const struct type *type = &shape->type;

		if (!kind_has_sketch(type->kind))
			continue;
		uint64_t sketch = type_sketch(type->kind, type->size, leaf_of(merger, type->ref));

		for (uint32_t i = 0; type->kind == KIND_FUNCTION && i < type->count; i++)
			sketch += parameter_sketch(i, shape->members[i].name,
						   leaf_of(merger, shape->members[i].type));
		*map_at(sketches, sketch) = true;
	}
}

void base_take(struct merger *merger, struct graph *graph)
{
	vec_assign(&merger->base.types, &graph->types);
	vec_assign(&merger->base.members, &graph->members);
	/* For matching, its forwards refer to their tags like any other unit's. */
	EACH (type, &graph->types)
		if (type->kind == KIND_FORWARD)
			type->visibility = VISIBLE;
}

void base_list_types(struct shaper *shaper)
{
	shaper->list.held.count = 0;
	EACH (shaped, &shaper->types)
		vec_push(&shaper->list.held, {shaped->shape & MAX_SHAPE, false, false});
}

void base_claim_shapes(struct merger *merger, const struct unit_record *base)
{
	for (type_id id = base->held.count; id-- > 0;)
		merger->facts[base->held.items[id].shape].base_type = id;
}

static bool *find_hollow(const struct graph *base)
{
	bool *is_hollow = NEW(bool, base->types.count);
	SCOPED index_list order = {0};

	graph_order(base, EDGES_BY_VALUE, &order);
	EACH (id, &order) {
		const struct type *type = graph_type(base, *id);

		is_hollow[*id] = type->kind == KIND_FORWARD;
		for (uint32_t edge = 0;
		     kind_holds_by_value(type->kind) && edge < type_edge_count(type); edge++)
			is_hollow[*id] |= is_hollow[*graph_edge(base, *id, edge)];
	}
	return is_hollow;
}

void base_begin_graph(struct merger *merger, node_id *shared)
{
	SCOPED bool *is_hollow = find_hollow(&merger->base);

	vec_assign(&merger->graph.types, &merger->base.types);
	vec_assign(&merger->graph.members, &merger->base.members);
	EACH (type, &merger->graph.types) {
		vec_push(&merger->nodes, {.wants_name = type->name && type->visibility != HIDDEN});
		type->visibility = VISIBLE;
	}
	/*
	 * Its unnamed types are not reused here: the units' own must lead to their own definitions.
	 */
	for (shape_id id = 1; merger->base.types.count > 1 && id < merger->shape_count; id++) {
		const struct shape_facts *facts = &merger->facts[id];

		if (facts->is_definition && facts->base_type <= merger->base_limit &&
		    !is_hollow[facts->base_type])
			shared[id] = facts->base_type;
	}
}
