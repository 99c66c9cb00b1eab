/* Makes the expanded graph minimal, and settles which dictionary each type lives in. */
#include "merge/rewrite.h"
#include "merge/state.h"

static bool is_base(const struct merger *merger, node_id node)
{
	return node < merger->base.types.count;
}

static node_id *find_alike(const struct merger *merger)
{
	if (merger->base.types.count > 1)
		return refine(&merger->graph, NULL); /* its nodes have no shapes */
	SCOPED uint64_t *digests = NEW(uint64_t, merger->nodes.count);

	for (node_id node = 1; node < merger->nodes.count; node++)
		digests[node] = merger->facts[merger->nodes.items[node].shape].digest;
	return refine(&merger->graph, digests);
}

/* For each node, the one that stands for it: the parent's copy if any, else its home's first. */
static node_id *choose_survivors(struct merger *merger)
{
	const uint32_t count = merger->graph.types.count;
	const bool frozen = merger->request.settings->base_use == BASE_PARENT;
	SCOPED node_id *first_alike = find_alike(merger);
	SCOPED node_id *in_parent = NEW(node_id, count);
	node_id *survivor = NEW(node_id, count);
	struct node *nodes = merger->nodes.items;
	SCOPED struct map in_child = {0};

	for (node_id node = 1; node < count; node++) {
		node_id *first = &in_parent[first_alike[node]];

		survivor[node] = node;
		if (nodes[node].home != PARENT_GROUP || (frozen && node > merger->base_limit))
			continue;
		if (!*first)
			*first = node;
		if (!is_base(merger, node))
			survivor[node] = *first;
		if (!is_base(merger, *first))
			nodes[*first].wants_name |= nodes[node].wants_name;
	}
	for (node_id node = 1; node < count; node++) {
		const node_id shared = in_parent[first_alike[node]];

		if (nodes[node].home == PARENT_GROUP)
			continue;
		/*
		 * Lookup from a child must find its definition, which a hidden copy would not
		 * allow.
		 */
		if (shared && (nodes[shared].wants_name || !nodes[node].wants_name ||
			       graph_type(&merger->graph, node)->kind == KIND_FORWARD)) {
			survivor[node] = shared;
			continue;
		}
		node_id *first = map_at(&in_child, map_pair(nodes[node].home, first_alike[node]));

		if (!*first)
			*first = node;
		survivor[node] = *first;
		nodes[*first].wants_name |= nodes[node].wants_name;
	}
	return survivor;
}

/* Drops each node that another stands for, and turns `survivor` into the new ids. */
static void drop_folded(struct merger *merger, node_id *survivor)
{
	struct graph *graph = &merger->graph;
	struct node *nodes = merger->nodes.items;
	const uint32_t count = graph->types.count, first = MAX(merger->base.types.count, 1U);
	SCOPED node_id *moved = NEW(node_id, count);

	for (node_id node = first; node < count; node++)
		nodes[survivor[node]].owner =
			owner_join(nodes[survivor[node]].owner, nodes[node].owner);
	graph->types.count = first;
	graph->members.count = merger->base.members.count;
	for (node_id node = 1; node < count; node++) {
		struct type type = *graph_type(graph, node);

		moved[node] = node < first ? node : graph->types.count;
		if (node < first || survivor[node] != node)
			continue;
		if (type.count) {
			memmove(graph->members.items + graph->members.count,
				graph_members(graph, &type), type.count * sizeof(struct member));
			type.first = graph->members.count;
			graph->members.count += type.count;
		}
		nodes[graph_add(graph, type)] = nodes[node];
	}
	merger->nodes.count = graph->types.count;
	for (node_id node = 1; node < count; node++)
		survivor[node] = moved[survivor[node]];
}

/* The base's own edges stay as they are. */
static void redirect(struct merger *merger, node_id *survivor)
{
	struct graph *graph = &merger->graph;
	SCOPED bool *is_root = NEW(bool, graph->types.count);
	uint32_t roots = 0;

	drop_folded(merger, survivor);
	for (node_id node = merger->base.types.count; node < graph->types.count; node++)
		for (uint32_t edge = 0; edge < type_edge_count(graph_type(graph, node)); edge++)
			*graph_edge(graph, node, edge) = survivor[*graph_edge(graph, node, edge)];
	EACH (root, &merger->roots) {
		const node_id node = survivor[*root];

		if (!is_root[node])
			merger->roots.items[roots++] = node;
		is_root[node] = true;
	}
	merger->roots.count = roots;
	EACH (binding, &merger->bindings)
		binding->node = survivor[binding->node];
}

void fold_copies(struct merger *merger, node_id *shared)
{
	SCOPED node_id *survivor = find_alike(merger);
	SCOPED struct map firsts = {0};

	for (node_id node = 1; node < merger->nodes.count; node++) {
		const struct node *copy = &merger->nodes.items[node];
		node_id *first = map_at(
			&firsts, map_pair(2 * copy->home + copy->wants_name, survivor[node]));

		if (!*first && !is_base(merger, node))
			*first = node;
		survivor[node] = is_base(merger, node) ? node : *first;
	}
	redirect(merger, survivor);
	for (shape_id id = 1; id < merger->shape_count; id++)
		shared[id] = survivor[shared[id]];
}

/* Moves a type that only one group uses, directly or through other types, to that group's child. */
static void unshare_single_uses(struct merger *merger)
{
	const struct graph *graph = &merger->graph;
	struct node *nodes = merger->nodes.items;
	SCOPED index_list pending = {0};

	for (node_id node = 1; node < graph->types.count; node++) {
		if (nodes[node].home != PARENT_GROUP)
			nodes[node].owner = nodes[node].home;
		if (nodes[node].owner != NO_OWNER)
			vec_push(&pending, node);
	}
	while (pending.count) {
		const node_id node = vec_pop(&pending);

		for (uint32_t edge = 0; edge < type_edge_count(graph_type(graph, node)); edge++) {
			const node_id referenced = *graph_edge(graph, node, edge);
			const owner_id owner =
				owner_join(nodes[referenced].owner, nodes[node].owner);

			if (referenced && owner != nodes[referenced].owner) {
				nodes[referenced].owner = owner;
				vec_push(&pending, referenced);
			}
		}
	}
	EACH (node, &merger->nodes)
		if (node->owner != MANY_OWNERS)
			node->home = node->owner;
}

void fold_graph(struct merger *merger)
{
	SCOPED node_id *survivor = choose_survivors(merger);

	redirect(merger, survivor);
	if (merger->request.settings->share_duplicated && !merger_has_one_output(merger))
		unshare_single_uses(merger);
}
