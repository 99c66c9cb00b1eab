/*
 * Keeps in the parent the types that a reader seeks only there. A parent cannot refer to a child,
 * so all that such a type leads to must win its name too, as one unit sees it:
 *
 *	struct task_struct { struct stats *stats; };	in the kernel
 *	struct stats { long ticks; };			in the kernel, and pinned with it
 *	struct stats { int packets; };			in ten modules, and outvoted all the same
 */
#include "merge/state.h"

/* A unit's definition of the name that is sought. */
struct sighting {
	const struct unit_record *unit;
	shape_id shape;
	uint32_t named_types; /* in that unit */
};

/* The fewer types a unit has, the less likely that one is peculiar to it. */
static bool is_better(const struct merger *merger, struct sighting a, struct sighting b)
{
	const uint32_t a_units = merger->facts[a.shape].units,
		       b_units = merger->facts[b.shape].units;

	if (!b.unit || !a.unit->image != !b.unit->image)
		return !b.unit || !a.unit->image;
	return a_units != b_units ? a_units > b_units : a.named_types < b.named_types;
}

/* Notes each unit's definitions of the names. `sought` gives a shape 1 + the index of its name. */
static void find_best_units(const struct merger *merger, const uint8_t *sought,
			    struct sighting *best)
{
	SCOPED index_list found = {0};

	EACH (unit, &merger->units) {
		uint32_t named_types = 0;

		EACH (held, &unit->held) {
			named_types += merger->facts[held->shape].is_definition;
			if (sought[held->shape])
				vec_push(&found, held->shape);
		}
		while (found.count) {
			const struct sighting sighting = {unit, vec_pop(&found), named_types};

			if (is_better(merger, sighting, best[sought[sighting.shape] - 1]))
				best[sought[sighting.shape] - 1] = sighting;
		}
	}
}

static void pin(struct merger *merger, struct sighting sighting)
{
	struct scope *scope = &merger->workers[0].scope;
	SCOPED struct map seen = {0};
	SCOPED index_list pending = {0};

	scope_open(scope, merger, sighting.unit);
	vec_push(&pending, sighting.shape);
	while (pending.count) {
		const shape_id referenced = vec_pop(&pending);
		const struct held *held = scope_find(scope, referenced);
		const shape_id id = held ? held->shape : referenced;
		const struct shape *shape = merger_shape(merger, id);

		if (!id || (*map_at(&seen, id))++)
			continue;
		merger->facts[id].is_pinned = true;
		for (uint32_t edge = 0; edge < type_edge_count(&shape->type); edge++)
			vec_push(&pending, shape_edge(shape, edge));
	}
	merger->facts[sighting.shape].owner = MANY_OWNERS;
}

void pin_parent_types(struct merger *merger)
{
	const struct type_name *names = merger->request.parent_types;
	SCOPED struct map indexes = {0};
	uint32_t count = 0;

	if (!names)
		return;
	for (; names[count].name; count++) {
		const char *text = names[count].name;
		const string_id name = string_find(merger->request.strings, text, strlen(text));

		if (name)
			*map_at(&indexes, name_key(names[count].space, name)) = count + 1;
	}
	SCOPED uint8_t *sought = NEW(uint8_t, merger->shape_count);
	SCOPED struct sighting *best = NEW(struct sighting, count);

	for (shape_id id = 1; id < merger->shape_count; id++) {
		const struct type *type = &merger_shape(merger, id)->type;

		if (merger->facts[id].is_definition && type->visibility == VISIBLE)
			sought[id] = (uint8_t)map_get(&indexes, type_name_key(type));
	}
	find_best_units(merger, sought, best);
	for (uint32_t i = 0; i < count; i++)
		if (best[i].unit)
			pin(merger, best[i]);
}
