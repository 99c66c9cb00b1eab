/*
 * Turns shapes back into a graph of *nodes*, deciding what each tag means where it is referred to.
 *
 * A shared definition gets one node. A private shape gets one for each unit that holds it. An
 * unnamed type on the way to a tag that has several definitions gets one for each referrer:
 *
 *	a.c	struct config { int port; };  struct known { struct config *c; };
 *	c.c	struct config;  struct opaque { struct config *c; };
 *
 * Both pointers have one shape. But if b.c has another `struct config`, nothing tells which c.c
 * means, so its pointer must lead to a forward. fold_graph() then removes the copies that came out
 * alike. Many units may lose a vote in the same way, so copies are also folded whenever they have
 * doubled the graph. That keeps memory in step with the output, and at most doubles the work.
 */
#include "merge/state.h"

/* On whose behalf edges are being resolved: a unit, or a shared shape. */
struct context {
	const struct scope *scope; /* NULL for a shared shape */
	shape_id referrer;
	group_id home; /* of the unit's private types */
};

struct expander {
	struct merger *merger;
	struct scope *scope;
	uint32_t unit;
	node_id *shared; /* by shape */
	struct expansion {
		node_id local;
		uint32_t local_stamp;
	} * shapes;
	uint32_t stamp;
	index_list pending_shared, pending_local;
	struct map group_names; /* name keys that a private type of this group must leave alone */
};

static node_id add_node(struct expander *expander, shape_id id, group_id home, index_list *pending)
{
	struct merger *merger = expander->merger;
	const struct shape *shape = merger_shape(merger, id);
	const node_id node = graph_add_copy(&merger->graph, shape->type, shape->members);
	const bool wants_name = shape->type.name && shape->type.visibility != HIDDEN;

	graph_type(&merger->graph, node)->visibility = VISIBLE;
	vec_push(&merger->nodes, {id, expander->unit, home, NO_OWNER, wants_name});
	vec_push(pending, node);
	return node;
}

/* With a frozen parent, even what is shared goes to the child. */
static group_id shared_home(const struct merger *merger)
{
	return merger->request.settings->base_use == BASE_PARENT ? PARENT_GROUP + 1 : PARENT_GROUP;
}

static node_id shared_node(struct expander *expander, shape_id id)
{
	node_id *node = &expander->shared[id];

	if (!*node)
		*node = add_node(expander, id, shared_home(expander->merger),
				 &expander->pending_shared);
	return *node;
}

static node_id local_node(struct expander *expander, shape_id id, group_id home)
{
	struct expansion *expansion = &expander->shapes[id];

	if (expansion->local_stamp != expander->stamp) {
		expansion->local_stamp = expander->stamp;
		expansion->local = add_node(expander, id, home, &expander->pending_local);
	}
	return expansion->local;
}

/* Completing a forward is the one inference made: the unit never said which type it meant. */
static shape_id complete_tag(const struct merger *merger, const struct context *context,
			     shape_id tag)
{
	const struct shape_facts *facts = &merger->facts[tag];
	const shape_id pair[2] = {context->referrer, tag};

	if (!facts->chosen || !merger->facts[facts->chosen].is_shared)
		return tag;
	if (facts->has_variants && !intern_find(&merger->known, pair, sizeof pair))
		return tag;
	return facts->chosen;
}

static node_id resolve(struct expander *expander, const struct context *context,
		       shape_id referenced)
{
	const struct merger *merger = expander->merger;

	if (!referenced)
		return NO_TYPE;
	const struct held *held = context->scope ? scope_find(context->scope, referenced) : NULL;

	if (held && held->is_private)
		return local_node(expander, held->shape, context->home);
	if (held)
		referenced = held->shape;
	else if (merger->facts[referenced].is_tag)
		referenced = complete_tag(merger, context, referenced);
	if (merger->facts[referenced].leads_to_variants && !merger->facts[referenced].is_definition)
		return local_node(expander, referenced, shared_home(merger));
	return shared_node(expander, referenced);
}

static void resolve_edges(struct expander *expander, const struct context *context, node_id node)
{
	struct graph *graph = &expander->merger->graph;
	const uint32_t count = type_edge_count(graph_type(graph, node));

	for (uint32_t edge = 0; edge < count; edge++) {
		const node_id target = resolve(expander, context, *graph_edge(graph, node, edge));

		*graph_edge(graph, node, edge) = target;
	}
}

static void finish_context(struct expander *expander, const struct context *context)
{
	while (expander->pending_local.count)
		resolve_edges(expander, context, vec_pop(&expander->pending_local));
	expander->stamp++;
}

static void finish_shared_nodes(struct expander *expander)
{
	while (expander->pending_shared.count) {
		const node_id node = vec_pop(&expander->pending_shared);
		const struct context context = {.referrer =
							expander->merger->nodes.items[node].shape};

		resolve_edges(expander, &context, node);
		finish_context(expander, &context);
	}
}

/*
 * One unit's outvoted definition must not hide, from the rest of its group, the chosen definition
 * that they use.
 */
static void reserve_group_names(struct expander *expander, uint32_t first)
{
	const struct merger *merger = expander->merger;
	const group_id group = merger->units.items[first].group;
	uint32_t end = first;
	bool has_private = false;

	map_clear(&expander->group_names);
	for (; end < merger->units.count && merger->units.items[end].group == group; end++)
		has_private |= merger->units.items[end].has_private;
	if (!has_private || merger_has_one_output(merger) ||
	    (end - first == 1 && merger->units.items[first].role != UNIT_CHILD))
		return;
	for (uint32_t unit = first; unit < end; unit++) {
		EACH (held, &merger->units.items[unit].held) {
			const struct type *type = &merger_shape(merger, held->shape)->type;

			if (merger->facts[held->shape].is_definition &&
			    type->visibility == (held->is_private ? SHADOWING : VISIBLE))
				*map_at(&expander->group_names, type_name_key(type)) = true;
		}
	}
}

static node_id use(struct merger *merger, node_id node, owner_id owner, bool is_root)
{
	merger->nodes.items[node].owner = owner_join(merger->nodes.items[node].owner, owner);
	if (is_root)
		vec_push(&merger->roots, node);
	return node;
}

static void expand_root(struct expander *expander, const struct context *context, struct held held)
{
	struct merger *merger = expander->merger;
	const struct shape_facts *facts = &merger->facts[held.shape];
	const struct type *type = &merger_shape(merger, held.shape)->type;

	if (!held.is_private && !facts->is_tag) {
		use(merger, shared_node(expander, held.shape), facts->owner, true);
		return;
	}
	const node_id node = use(merger, resolve(expander, context, held.shape),
				 merger->units.items[expander->unit].group, true);

	if (held.is_private && type->visibility == VISIBLE &&
	    map_get(&expander->group_names, type_name_key(type)))
		merger->nodes.items[node].wants_name = false;
}

/* A function's own record is left out where its symbol spells the signature. */
static node_id expand_symbol(struct expander *expander, const struct context *context,
			     const struct unit_symbol *symbol)
{
	struct merger *merger = expander->merger;
	const node_id node = resolve(expander, context, symbol->type);
	const bool is_signature = merger_inlines_signatures(merger) &&
				  symbol->kind == SYMBOL_FUNCTION &&
				  graph_type(&merger->graph, node)->kind == KIND_FUNCTION;

	return use(merger, node, context->home, !is_signature);
}

static void expand_bindings(struct expander *expander, const struct context *context,
			    uint32_t first, uint32_t end)
{
	struct binding *bindings = expander->merger->bindings.items;

	for (uint32_t i = first; i < end; i++)
		if (bindings[i].group == context->home)
			bindings[i].node = expand_symbol(expander, context, bindings[i].symbol);
}

/* A symbol that lies in another child than its unit takes copies of the private types along. */
static void expand_for_other_child(struct expander *expander, struct context context,
				   uint32_t first, uint32_t end)
{
	struct merger *merger = expander->merger;
	const node_id first_copy = merger->nodes.count;

	context.home = merger->bindings.items[first].group;
	expand_bindings(expander, &context, first, end);
	finish_context(expander, &context);
	for (node_id node = first_copy; node < merger->nodes.count; node++)
		merger->nodes.items[node].wants_name &=
			merger->nodes.items[node].home != context.home;
}

/* Returns the next unit's first binding. */
static uint32_t expand_unit(struct expander *expander, uint32_t binding)
{
	struct merger *merger = expander->merger;
	const struct unit_record *unit = &merger->units.items[expander->unit];
	struct context context = {.home = unit->group};
	const uint32_t first = binding;

	/* Without conflicts, every tag that the unit defines has just that one definition. */
	if (unit->has_conflicts) {
		scope_open(expander->scope, merger, unit);
		context.scope = expander->scope;
	}
	EACH (root, &unit->roots)
		expand_root(expander, &context, *root);
	while (binding < merger->bindings.count &&
	       merger->bindings.items[binding].unit == expander->unit)
		binding++;
	expand_bindings(expander, &context, first, binding);
	for (uint32_t i = 0; unit->role != UNIT_COMPILED && i < unit->symbols.count; i++)
		expand_symbol(expander, &context, &unit->symbols.items[i]);
	finish_context(expander, &context);
	for (uint32_t i = first; i < binding; i++)
		if (!merger->bindings.items[i].node)
			expand_for_other_child(expander, context, i, binding);
	finish_shared_nodes(expander);
	return binding;
}

void expand_graph(struct merger *merger)
{
	SCOPED struct expansion *shapes = NEW(struct expansion, merger->shape_count);
	SCOPED node_id *shared = NEW(node_id, merger->shape_count);
	struct expander expander = {.shared = shared,
				    .merger = merger,
				    .scope = &merger->workers[0].scope,
				    .shapes = shapes,
				    .stamp = 1};
	uint32_t binding = 0, settled = 0;

	/* Nearly every shape becomes one node. */
	vec_reserve(&merger->graph.types, merger->shape_count);
	vec_reserve(&merger->graph.members, (size_t)merger->member_count);
	vec_reserve(&merger->nodes, merger->shape_count);
	base_begin_graph(merger, shared);
	for (uint32_t i = 0; i < merger->units.count; i++) {
		const struct unit_record *unit = &merger->units.items[i];

		if (unit->role == UNIT_BASE)
			continue;
		if (i == 0 || unit->group != unit[-1].group)
			reserve_group_names(&expander, i);
		expander.unit = i;
		binding = expand_unit(&expander, binding);
		if (merger->nodes.count - settled > MAX(settled, merger->shape_count)) {
			fold_copies(merger, shared);
			settled = merger->nodes.count;
		}
	}
	vec_free(&expander.pending_shared);
	vec_free(&expander.pending_local);
	map_free(&expander.group_names);
}
