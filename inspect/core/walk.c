#include "inspect/core/walk.h"

uint32_t walk_order(uint32_t count, walk_edge *follow, const void *context, index_list *order)
{
	/* By node: 0 until it is met, then 1 + the edges followed, then WALK_END. */
	SCOPED uint32_t *progress = NEW(uint32_t, count);
	index_list path = {0};
	uint32_t cycle = 0;

	order->count = 0;
	for (uint32_t start = 1; start < count && !cycle; start++) {
		if (!progress[start])
			vec_push(&path, start);
		while (path.count && !cycle) {
			const uint32_t node = *vec_last(&path);
			const uint32_t next = follow(context, node, progress[node]++);

			if (next == WALK_END) {
				progress[node] = WALK_END;
				vec_push(order, vec_pop(&path));
			} else if (next && !progress[next]) {
				vec_push(&path, next);
			} else if (next && progress[next] != WALK_END) {
				cycle = next;
			}
		}
	}
	vec_free(&path);
	return cycle;
}
