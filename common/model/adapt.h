/*
 * Restates a unit in the terms of the output's dialect, before it is merged: one spelling for each
 * base type, one array index type, and bit-fields as that dialect has them. Types that the dialect
 * cannot tell apart then merge, and an encoder writes one record for each type that it is given.
 */
#pragma once

#include "common/base/map.h"
#include "common/model/target.h"
#include "common/model/unit.h"

/* Read-only once made, so threads may share it. */
struct adapter {
	struct target target;
	struct map spellings; /* any spelling's id to 1 + its row in the table of base types */
	string_id names[16];  /* by row, the dialect's own spelling */
};

void adapter_init(struct adapter *adapter, const struct strings *strings, struct target target);
void adapter_free(struct adapter *adapter);

/* Existing ids keep their meaning; a few types may be added. */
void adapt_graph(const struct adapter *adapter, struct graph *graph, enum char_sign char_sign);

/* True for `unsigned long` and `long unsigned int`, and the like. */
bool spell_one_base_type(const char *a, const char *b);

/* That of the graph's own `char`, whose name is `char_name`, if it has one. */
enum char_sign graph_char_sign(const struct graph *graph, string_id char_name,
			       enum char_sign otherwise);

/* The pointer size that a graph's `long` implies, or 0 if it has none. */
uint8_t graph_implied_pointer_size(const struct graph *graph, const struct strings *strings);

/* The size of a slice of `bits`, as GCC states it. */
static inline uint64_t slice_size(uint32_t bits)
{
	uint64_t size = 1;

	while (size * 8 < bits)
		size *= 2;
	return size;
}
