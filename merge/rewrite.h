/* Work on a plain graph, which needs none of the merger's state. */
#pragma once

#include "common/base/map.h"
#include "common/model/graph.h"
#include "common/model/unit.h"

/* ---- refine.c ---- */

/* Which types of a graph unfold alike, cycles included, in O(edges log types). */

/*
 * For each type, the lowest id that unfolds like it. The caller frees the array. `digests`, unless
 * NULL, has a number for each type that is equal for types that are alike; most are then settled
 * at a glance.
 */
type_id *refine(const struct graph *graph, const uint64_t *digests);

/* ---- untangle.c ---- */

/* For the rare unit that defines a name in two ways: local types, LTO, or merged input. */

/*
 * Folds types that unfold alike, then hides every definition of a name but the first. A forward to
 * one of the `clashes`, which are name keys, stays a forward. Ids are kept; a folded type becomes
 * a gap.
 */
void untangle_unit(struct unit *unit, const struct map *clashes);

/* ---- dimensions.c ---- */

/* Makes `int [2][3]` an array of 3 arrays of 2, as GCC 12 wrote it and some readers assume. */
void reverse_dimensions(struct unit *unit);
