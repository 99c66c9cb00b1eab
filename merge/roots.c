/* Picks the shapes from which each unit is expanded: those that no unit before it has brought. */
#include "merge/state.h"

struct root {
	const char *name; /* NULL for an unnamed type */
	uint64_t hash;
	const struct held *held;
};

typedef VEC(struct root) root_list;

enum sighting { UNSEEN, SEEN_AS_REFERENCED, SEEN_AS_ROOT };

/* Named types by name, then the rest by hash: a unit's own order would compress worse. */
static int compare_roots(const void *left, const void *right)
{
	const struct root *a = left, *b = right;
	int order = a->name && b->name ? strcmp(a->name, b->name) : ORDER(!a->name, !b->name);

	if (!order)
		order = ORDER(a->hash, b->hash);
	return order ? order : ORDER(a->held, b->held);
}

static void find_new_roots(const struct merger *merger, const struct unit_record *unit,
			   uint8_t *sightings, root_list *roots)
{
	EACH (held, &unit->held) {
		uint8_t *sighting = &sightings[held->shape];
		const struct shape_facts *facts = &merger->facts[held->shape];

		if (!held->is_private &&
		    *sighting >= (held->is_loose ? SEEN_AS_ROOT : SEEN_AS_REFERENCED))
			continue;
		if (!facts->is_definition && !held->is_loose) {
			*sighting = MAX(*sighting, (uint8_t)SEEN_AS_REFERENCED);
			continue;
		}
		const string_id name = merger_shape(merger, held->shape)->type.name;

		if (!held->is_private && !facts->is_tag)
			*sighting = SEEN_AS_ROOT;
		vec_push(roots, {name ? string_text(merger->request.strings, name) : NULL,
				 facts->hash, held});
	}
}

void pick_roots(struct merger *merger)
{
	SCOPED uint8_t *sightings = NEW(uint8_t, merger->shape_count);
	SCOPED root_list roots = {0};

	EACH (unit, &merger->units) {
		if (unit->role == UNIT_BASE)
			continue;
		roots.count = 0;
		find_new_roots(merger, unit, sightings, &roots);
		vec_sort(&roots, compare_roots);
		EACH (root, &roots)
			vec_push(&unit->roots, *root->held);
	}
}
