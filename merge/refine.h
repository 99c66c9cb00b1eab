/* Which types of a graph unfold alike, cycles included, in O(edges log types). */
#pragma once

#include "common/model/graph.h"

/* For each type, the lowest id that unfolds like it. The caller frees the array. */
type_id *refine(const struct graph *graph);
