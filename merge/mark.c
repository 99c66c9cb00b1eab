/*
 * Finds each unit's private shapes: those that reach a loser along that unit's own edges. The rest
 * mean the same in every unit that holds them, and are shared.
 */
#include "merge/state.h"

/* The unit's edges, reversed: for each position in its list, a chain of those that cite it. */
struct citers {
	uint32_t *first;
	VEC(struct link { uint32_t citer, next; }) links; /* link 0 ends a chain */
};

static void find_citers(struct citers *citers, const struct merger *merger, const struct view *view)
{
	const held_list *list = &view->unit->held;

	citers->first = NEW(uint32_t, list->count);
	vec_extend(&citers->links, 1);
	for (uint32_t position = 0; position < list->count; position++) {
		const struct shape *shape = merger_shape(merger, list->items[position].shape);

		for (uint32_t edge = 0; edge < type_edge_count(&shape->type); edge++) {
			const struct held *cited = view_find(view, shape_edge(shape, edge));

			if (!cited)
				continue;
			uint32_t *first = &citers->first[cited - list->items];

			vec_push(&citers->links, {position, *first});
			*first = citers->links.count - 1;
		}
	}
}

static void spread_privacy(const struct merger *merger, struct view *view, struct unit_record *unit)
{
	const held_list *list = &unit->held;
	struct citers citers = {0};
	SCOPED index_list pending = {0};

	for (uint32_t position = 0; position < list->count; position++) {
		if (merger->facts[list->items[position].shape].is_loser) {
			list->items[position].is_private = true;
			vec_push(&pending, position);
		}
	}
	if (!pending.count)
		return;
	view_complete(view, merger, unit, true);
	find_citers(&citers, merger, view);
	while (pending.count) {
		for (uint32_t link = citers.first[vec_pop(&pending)]; link;
		     link = citers.links.items[link].next) {
			const uint32_t citer = citers.links.items[link].citer;

			if (!list->items[citer].is_private)
				vec_push(&pending, citer);
			list->items[citer].is_private = true;
		}
	}
	free(citers.first);
	vec_free(&citers.links);
}

/* A shared shape may cite a contested tag's winner only if some unit that holds it said so. */
static void note_known_tags(const struct merger *merger, const struct view *view, shape_id citer,
			    struct map *seen, index_list *pending)
{
	map_clear(seen);
	vec_push(pending, citer);
	while (pending->count) {
		const struct shape *shape = merger_shape(merger, vec_pop(pending));

		for (uint32_t edge = 0; edge < type_edge_count(&shape->type); edge++) {
			const shape_id pair[2] = {citer, shape_edge(shape, edge)};
			const struct shape_facts *cited = &merger->facts[pair[1]];

			if (cited->is_contested && view_find(view, pair[1]))
				intern(&merger->known, pair, sizeof pair);
			else if (cited->is_unsettled && !cited->is_anchor &&
				 !(*map_at(seen, pair[1]))++)
				vec_push(pending, pair[1]);
		}
	}
}

static void mark_unit(void *context, uint32_t index, uint32_t worker)
{
	const struct merger *merger = context;
	struct unit_record *unit = &merger->units.items[index];
	struct view *view = &merger_worker(merger, worker)->view;
	const bool needs_view = unit->holds_rivals && unit->role != UNIT_BASE;
	SCOPED struct map seen = {0};
	SCOPED index_list pending = {0};

	if (needs_view) {
		view_open(view, merger, unit);
		spread_privacy(merger, view, unit);
	}
	EACH (held, &unit->held) {
		struct shape_facts *facts = &merger->facts[held->shape];

		unit->has_private |= held->is_private;
		if (held->is_private)
			continue;
		if (!atomic_load_explicit(&facts->is_shared, memory_order_relaxed))
			atomic_store_explicit(&facts->is_shared, true, memory_order_relaxed);
		if (needs_view && facts->is_unsettled && (facts->is_anchor || held->is_loose))
			note_known_tags(merger, view, held->shape, &seen, &pending);
	}
}

void mark_private_shapes(struct merger *merger, struct team team)
{
	parallel_each(team, merger->units.count, mark_unit, merger);
}
