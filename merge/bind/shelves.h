/*
 * Lists of candidates that share a name. Thousands of units may each have a static of one name, so
 * a list is split on demand, and each symbol looks only at the part that concerns it.
 */
#pragma once

#include "merge/bind/binder.h"

typedef uint32_t shelf_id;

enum { NO_SHELF = 0 };

enum shelf_split { SPLIT_BY_SIZE, SPLIT_BY_UNIT };

/* Zero it, then set `binder`. */
struct shelves {
	const struct binder *binder;
	struct map by_key;
	struct symbol_index parts;
	VEC(struct shelf {
		uint32_t first, last; /* links */
		bool is_split[2];
	}) all;
	VEC(struct shelf_link {
		candidate_id candidate;
		uint32_t next; /* 0 at the end */
	}) links;
};

void shelves_put(struct shelves *shelves, uint64_t key, candidate_id candidate);
/* The part of a shelf whose candidates have that size or unit. */
shelf_id shelves_part(struct shelves *shelves, shelf_id shelf, enum shelf_split split,
		      uint64_t value);
void shelves_free(struct shelves *shelves);

static inline shelf_id shelves_find(const struct shelves *shelves, uint64_t key)
{
	return map_get(&shelves->by_key, key);
}
