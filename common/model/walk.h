/*
 * The one depth-first walk. It orders the nodes of any graph so that each follows those that it
 * depends on, and finds cycles. It does not recurse, since the input chooses the depth.
 */
#pragma once

#include "common/base/vec.h"

#define WALK_END UINT32_MAX

/* The node that `node` depends on through its `edge`: 0 for none, WALK_END after the last. */
typedef uint32_t walk_edge(const void *context, uint32_t node, uint32_t edge);

/*
 * Sets `order` to the nodes from 1 to `count` - 1. Returns 0, or else the first node found to
 * depend on itself; the order then ignores the edge that closed each cycle. It is inline so that
 * `follow` is too.
 */
static inline __attribute__((always_inline)) uint32_t
walk_order(uint32_t count, walk_edge *follow, const void *context, index_list *order)
{
	enum { UNSEEN, OPEN, DONE };
	struct step {
		uint32_t node, edge;
	};
	SCOPED uint8_t *states = NEW(uint8_t, count);
	VEC(struct step) path = {0};
	uint32_t cycle = 0, done = 0;

	vec_reserve(order, count);
	uint32_t *const items = order->items;

	states[0] = DONE;
	for (uint32_t start = 1; start < count; start++) {
		for (struct step at = {start, 0}; states[start] != DONE;) {
			uint32_t next;

			while ((next = follow(context, at.node, at.edge++)) != WALK_END &&
			       states[next] == DONE)
				continue;
			states[at.node] = next == WALK_END ? DONE : OPEN;
			if (next == WALK_END) {
				items[done++] = at.node;
				at = path.count ? vec_pop(&path) : at;
			} else if (states[next] == UNSEEN) {
				vec_push(&path, at);
				at = (struct step){next, 0};
			} else if (!cycle) {
				cycle = next;
			}
		}
	}
	order->count = done;
	vec_free(&path);
	return cycle;
}
