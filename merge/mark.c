/*
 * Finds each unit's *private* shapes: those that reach an outvoted definition along that unit's own
 * edges. They go to the unit's child. The rest mean the same in every unit that holds them, and are
 * *shared*. If a.c and b.c disagree about `struct config`, and that of b.c is outvoted, then
 *
 *	struct holder { struct config *config; };
 *
 * has one shape in both. It is shared in a.c and private in b.c, so each keeps its own meaning.
 */
#include "merge/state.h"

/* The unit's edges, reversed: for each position in its list, a chain of those that refer to it. */
struct referrers {
	uint32_t *first;
	VEC(struct link { uint32_t referrer, next; }) links; /* link 0 ends a chain */
};

static void find_referrers(struct referrers *referrers, const struct merger *merger,
			   const struct scope *scope)
{
	const held_list *list = &scope->unit->held;

	referrers->first = NEW(uint32_t, list->count);
	vec_extend(&referrers->links, 1);
	for (uint32_t position = 0; position < list->count; position++) {
		const struct shape *shape = merger_shape(merger, list->items[position].shape);

		for (uint32_t edge = 0; edge < type_edge_count(&shape->type); edge++) {
			const struct held *referenced = scope_find(scope, shape_edge(shape, edge));

			if (!referenced)
				continue;
			uint32_t *first = &referrers->first[referenced - list->items];

			vec_push(&referrers->links, {position, *first});
			*first = referrers->links.count - 1;
		}
	}
}

static void spread_privacy(const struct merger *merger, struct scope *scope,
			   struct unit_record *unit)
{
	const held_list *list = &unit->held;
	struct referrers referrers = {0};
	SCOPED index_list pending = {0};

	for (uint32_t position = 0; position < list->count; position++) {
		if (merger->facts[list->items[position].shape].is_outvoted) {
			list->items[position].is_private = true;
			vec_push(&pending, position);
		}
	}
	if (!pending.count)
		return;
	scope_complete(scope, merger, unit, true);
	find_referrers(&referrers, merger, scope);
	while (pending.count) {
		for (uint32_t link = referrers.first[vec_pop(&pending)]; link;
		     link = referrers.links.items[link].next) {
			const uint32_t referrer = referrers.links.items[link].referrer;

			if (!list->items[referrer].is_private)
				vec_push(&pending, referrer);
			list->items[referrer].is_private = true;
		}
	}
	free(referrers.first);
	vec_free(&referrers.links);
}

/*
 * If a tag has several definitions, a shared shape leads to the chosen one only if some unit that
 * holds the shape defines the tag. This notes the tags that the unit defines for `referrer`.
 */
static void note_known_tags(const struct merger *merger, const struct scope *scope,
			    shape_id referrer, struct map *seen, index_list *pending)
{
	map_clear(seen);
	vec_push(pending, referrer);
	while (pending->count) {
		const struct shape *shape = merger_shape(merger, vec_pop(pending));

		for (uint32_t edge = 0; edge < type_edge_count(&shape->type); edge++) {
			const shape_id pair[2] = {referrer, shape_edge(shape, edge)};
			const struct shape_facts *referenced = &merger->facts[pair[1]];

			if (referenced->has_variants && scope_find(scope, pair[1]))
				intern(&merger->known, pair, sizeof pair);
			else if (referenced->leads_to_variants && !referenced->is_definition &&
				 !(*map_at(seen, pair[1]))++)
				vec_push(pending, pair[1]);
		}
	}
}

static void mark_unit(void *context, uint32_t index, uint32_t worker)
{
	const struct merger *merger = context;
	struct unit_record *unit = &merger->units.items[index];
	struct scope *scope = &merger_worker(merger, worker)->scope;
	const bool needs_scope = unit->has_conflicts && unit->role != UNIT_BASE;
	SCOPED struct map seen = {0};
	SCOPED index_list pending = {0};

	if (needs_scope) {
		scope_open(scope, merger, unit);
		spread_privacy(merger, scope, unit);
	}
	EACH (held, &unit->held) {
		struct shape_facts *facts = &merger->facts[held->shape];

		unit->has_private |= held->is_private;
		if (held->is_private)
			continue;
		if (!atomic_load_explicit(&facts->is_shared, memory_order_relaxed))
			atomic_store_explicit(&facts->is_shared, true, memory_order_relaxed);
		if (needs_scope && facts->leads_to_variants &&
		    (facts->is_definition || held->is_loose))
			note_known_tags(merger, scope, held->shape, &seen, &pending);
	}
}

void mark_private_shapes(struct merger *merger, struct team team)
{
	parallel_each(team, merger->units.count, mark_unit, merger);
}
