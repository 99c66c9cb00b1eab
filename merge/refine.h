/* Which types of a graph unfold alike, cycles included, in O(edges log types). */
#pragma once

#include "common/model/graph.h"

/*
 * For each type, the lowest id that unfolds like it. The caller frees the array. `digests`, unless
 * NULL, has a number for each type that is equal for types that are alike; most are then settled
 * at a glance.
 */
type_id *refine(const struct graph *graph, const uint64_t *digests);
