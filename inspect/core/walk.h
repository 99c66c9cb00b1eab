/* Orders the nodes of any graph by their dependencies, without recursion. */
#pragma once

#include <stdbool.h>

#include "common/base/vec.h"

#define WALK_END UINT32_MAX

/* The node that `node` depends on through its `edge`: 0 for none, WALK_END after the last. */
typedef uint32_t walk_edge(const void *context, uint32_t node, uint32_t edge);

/*
 * Sets `order` to the nodes from 1 to `count` - 1, each after those it depends on. Returns 0, or
 * else a node that depends on itself.
 */
uint32_t walk_order(uint32_t count, walk_edge *follow, const void *context, index_list *order);
