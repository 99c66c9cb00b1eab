/*
 * Numbers the types that are in use, decides which of them keep their names, and forms the family.
 */
#include "common/format/machcpu.h"
#include "merge/state.h"

struct walk {
	const struct graph *graph;
	bool *is_seen;
	index_list order;
	index_list deferred; /* tagged types met on the way */
	VEC(struct step {
		node_id node;
		uint32_t edge;
	}) stack;
};

/* Lists what `start` needs before `start` itself, stopping at tags. Near ids compress well. */
static void visit(struct walk *walk, node_id start)
{
	if (walk->is_seen[start])
		return;
	walk->is_seen[start] = true;
	vec_push(&walk->stack, {start, 0});
	while (walk->stack.count) {
		struct step *top = vec_last(&walk->stack);

		if (top->edge == type_edge_count(graph_type(walk->graph, top->node))) {
			vec_push(&walk->order, vec_pop(&walk->stack).node);
			continue;
		}
		const node_id next = *graph_edge(walk->graph, top->node, top->edge++);
		const struct type *type = graph_type(walk->graph, next);

		if (walk->is_seen[next])
			continue;
		if (type->name && kind_has_tag(type->kind)) {
			vec_push(&walk->deferred, next);
		} else {
			walk->is_seen[next] = true;
			vec_push(&walk->stack, {next, 0});
		}
	}
}

/* The nodes to write as types, other than the base's. */
static index_list list_used_nodes(const struct merger *merger)
{
	const struct graph *graph = &merger->graph;
	SCOPED bool *is_seen = NEW(bool, graph->types.count);
	struct walk walk = {.graph = graph, .is_seen = is_seen};

	for (node_id node = 0; node < merger->base.types.count; node++)
		is_seen[node] = true;
	EACH (root, &merger->roots)
		visit(&walk, *root);
	for (uint32_t i = 0; merger_inlines_signatures(merger) && i < merger->bindings.count; i++) {
		const node_id node = merger->bindings.items[i].node;

		for (uint32_t edge = 0; edge < type_edge_count(graph_type(graph, node)); edge++)
			visit(&walk, *graph_edge(graph, node, edge));
	}
	for (uint32_t i = 0; i < walk.deferred.count; i++)
		visit(&walk, walk.deferred.items[i]);
	vec_free(&walk.deferred);
	vec_free(&walk.stack);
	return walk.order;
}

static uint64_t claim_key(const struct merger *merger, group_id home, node_id node)
{
	/* A string id has 28 bits, so a name key has 30. */
	return (uint64_t)home << 32 | type_name_key(graph_type(&merger->graph, node));
}

static bool has_better_claim(const struct merger *merger, node_id node, node_id holder)
{
	const shape_id a = merger->nodes.items[node].shape, b = merger->nodes.items[holder].shape;

	if (holder < merger->base.types.count)
		return false;
	if (merger->facts[a].is_outvoted != merger->facts[b].is_outvoted)
		return merger->facts[b].is_outvoted;
	return outranks(merger, a, b);
}

/* Leaves `wants_name` set on one type for each name in each dictionary. */
static void award_names(struct merger *merger, const index_list *used)
{
	struct node *nodes = merger->nodes.items;
	SCOPED struct map holders = {0};

	for (node_id node = 1; node < merger->base.types.count; node++)
		if (nodes[node].wants_name &&
		    graph_type(&merger->graph, node)->kind != KIND_FORWARD)
			*map_at(&holders, claim_key(merger, PARENT_GROUP, node)) = node;
	EACH (node, used) {
		if (!nodes[*node].wants_name ||
		    graph_type(&merger->graph, *node)->kind == KIND_FORWARD)
			continue;
		node_id *holder = map_at(&holders, claim_key(merger, nodes[*node].home, *node));

		if (*holder && !has_better_claim(merger, *node, *holder)) {
			nodes[*node].wants_name = false;
			continue;
		}
		nodes[*holder].wants_name = false;
		*holder = *node;
	}
	/* A forward takes a name only where it hides no definition. */
	EACH (node, used)
		if (graph_type(&merger->graph, *node)->kind == KIND_FORWARD)
			nodes[*node].wants_name =
				!map_get(&holders, claim_key(merger, nodes[*node].home, *node)) &&
				!map_get(&holders, claim_key(merger, PARENT_GROUP, *node));
}

static bool is_hidden(const struct merger *merger, node_id node)
{
	return graph_type(&merger->graph, node)->name && !merger->nodes.items[node].wants_name;
}

/* Some readers ignore the root bit, so the visible type of a name goes where they will look. */
static uint32_t kind_rank(const struct merger *merger, node_id node)
{
	const struct format *format = merger->request.settings->target.format;
	const struct type *type = graph_type(&merger->graph, node);
	const bool hides = is_hidden(merger, node);
	const bool is_empty_enum = type->kind == KIND_FORWARD && type->encoding == KIND_ENUM &&
				   !format->keeps.enum_forwards;
	const uint8_t kind = hides && is_empty_enum ? KIND_ENUM : type->kind;

	if (kind == KIND_POINTER && format->dialect.needs_pointers_last)
		return 2U * KIND_COUNT;
	if (format->dialect.lookup == LOOKUP_FIRST)
		return hides ? KIND_COUNT + (uint32_t)kind : kind;
	return 2U * kind + (hides != (format->dialect.lookup == LOOKUP_LAST && kind > KIND_FLOAT));
}

static uint32_t home_rank(const struct merger *merger, node_id node)
{
	return merger->nodes.items[node].home;
}

static void sort_stably(const struct merger *merger, index_list *nodes, uint32_t rank_count,
			uint32_t (*rank)(const struct merger *, node_id))
{
	SCOPED uint32_t *starts = NEW(uint32_t, (size_t)rank_count + 1);
	SCOPED node_id *unsorted = memory_copy(nodes->items, nodes->count * sizeof *unsorted);

	EACH (node, nodes)
		starts[rank(merger, *node) + 1]++;
	for (uint32_t i = 0; i < rank_count; i++)
		starts[i + 1] += starts[i];
	for (uint32_t i = 0; i < nodes->count; i++)
		nodes->items[starts[rank(merger, unsorted[i])]++] = unsorted[i];
}

/* The walk has done this for a pointer to a pointer, unless the two lie on a cycle. */
static void put_targets_first(const struct merger *merger, index_list *nodes)
{
	const struct graph *graph = &merger->graph;
	SCOPED bool *is_waiting = NEW(bool, graph->types.count);
	SCOPED node_id *old = memory_copy(nodes->items, nodes->count * sizeof *old);
	SCOPED index_list chain = {0};
	uint32_t first = nodes->count;

	while (first && graph_type(graph, old[first - 1])->kind == KIND_POINTER)
		is_waiting[old[--first]] = true;
	for (uint32_t from = first, to = first; from < nodes->count; from++) {
		for (node_id node = old[from]; is_waiting[node];
		     node = graph_type(graph, node)->ref) {
			is_waiting[node] = false;
			vec_push(&chain, node);
		}
		while (chain.count)
			nodes->items[to++] = vec_pop(&chain);
	}
}

static void copy_types(const struct merger *merger, const index_list *order, const type_id *ids,
		       struct graph *out)
{
	vec_reserve(&out->types, (size_t)order->count + 1);
	vec_reserve(&out->members, merger->graph.members.count);
	EACH (node, order) {
		struct type type = *graph_type(&merger->graph, *node);
		const struct member *members = graph_members(&merger->graph, &type);

		type.visibility = is_hidden(merger, *node) ? HIDDEN : VISIBLE;
		const type_id id = graph_add_copy(out, type, members);

		for (uint32_t edge = 0; edge < type_edge_count(&type); edge++)
			*graph_edge(out, id, edge) = ids[*graph_edge(out, id, edge)];
	}
}

/* Lists every node in the family's order, and gives each dictionary its range. */
static index_list number_nodes(const struct merger *merger, const index_list *used, type_id *ids,
			       struct dict *dicts)
{
	index_list order = {0};

	for (node_id node = 1; node < merger->base.types.count; node++)
		vec_push(&order, node);
	EACH (node, used)
		vec_push(&order, *node);
	for (uint32_t i = 0; i < order.count; i++) {
		ids[order.items[i]] = i + 1;
		dicts[merger->nodes.items[order.items[i]].home].count++;
	}
	for (group_id group = 0, first = 1; group < merger->groups.count; group++) {
		dicts[group].first = first;
		first += dicts[group].count;
	}
	EACH (binding, &merger->bindings) {
		if (!ids[binding->node]) {
			vec_push(&order, binding->node);
			ids[binding->node] = order.count;
		}
	}
	return order;
}

/* Repeats become `x.c#0`, `x.c#1` and so on, as with GNU ld. */
static string_id unique_name(const struct strings *strings, struct map *taken, string_id wanted)
{
	string_id name = wanted;

	while (map_get(taken, name)) {
		SCOPED char *text = text_format("%s#%u", string_text(strings, wanted),
						(*map_at(taken, wanted))++ - 1);

		name = string_intern(strings, text);
	}
	*map_at(taken, name) = 1;
	return name;
}

static void name_dicts(const struct merger *merger, struct dict *dicts, struct family *family)
{
	const struct strings *strings = merger->request.strings;
	const char *parent_name = merger->request.settings->parent_name;
	const uint32_t first_unit = merger->base.types.count > 1;
	SCOPED struct map taken = {0};

	dicts[PARENT_GROUP].name = string_intern(strings, parent_name ? parent_name : ".ctf");
	*map_at(&taken, dicts[PARENT_GROUP].name) = 1;
	for (group_id group = 0; group < merger->groups.count; group++) {
		struct dict *dict = &dicts[group];
		const string_id name = merger->groups.items[group].name;

		if (!dict->count && !dict->symbols.count &&
		    !merger->groups.items[group].is_required)
			continue;
		if (group != PARENT_GROUP) {
			dict->unit_name = name ? name : string_intern(strings, "unnamed-CU");
			dict->name = unique_name(strings, &taken, dict->unit_name);
		}
		vec_push(&family->dicts, *dict);
	}
	if (merger->units.count == first_unit + 1 && !merger->units.items[first_unit].is_nameless)
		family->dicts.items[merger->request.settings->base_use == BASE_PARENT].unit_name =
			merger->units.items[first_unit].shipped_name;
}

void assemble_family(struct merger *merger, struct family *family)
{
	SCOPED type_id *ids = NEW(type_id, merger->graph.types.count);
	SCOPED struct dict *dicts = NEW(struct dict, merger->groups.count);
	SCOPED index_list used = list_used_nodes(merger);

	report_undescribed(merger, &used);
	award_names(merger, &used);
	sort_stably(merger, &used, 2 * KIND_COUNT + 1, kind_rank);
	put_targets_first(merger, &used);
	sort_stably(merger, &used, merger->groups.count, home_rank);
	SCOPED index_list order = number_nodes(merger, &used, ids, dicts);

	*family = (struct family){0};
	graph_reset(&family->graph);
	copy_types(merger, &order, ids, &family->graph);
	if (settings_extend_cpu(merger->request.settings))
		machcpu_hide_forward(&family->graph, merger->request.strings);
	place_symbols(merger, ids, dicts);
	name_dicts(merger, dicts, family);
}
