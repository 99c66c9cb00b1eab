/*
 * A pool that stores each distinct run of bytes once and numbers them from 0. Any number of threads
 * may use it. Finding what is already there, which is nearly every call, takes no lock and writes
 * nothing.
 *
 * Numbers follow thread timing: compare them for equality, but never let them order any output.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/base/bytes.h"
#include "common/base/vec.h"

struct interned {
	uint64_t hash;
	uint32_t id, size;
	uint8_t data[]; /* aligned to 8; then at least one zero, up to a multiple of 8 */
};

enum { INTERN_PAGE_SIZE = 1 << 14, INTERN_PAGE_COUNT = 1 << 13 };

struct intern_pool {
	struct intern_shard *shards;
	const struct interned **_Atomic *pages; /* id to record */
	_Atomic uint32_t *count;
};

void intern_init(struct intern_pool *pool);
void intern_free(struct intern_pool *pool);

/* Makes room for about that many in all, which saves growing in steps. */
void intern_expect(const struct intern_pool *pool, size_t count);

uint32_t intern(const struct intern_pool *pool, const void *data, size_t size);

/*
 * Units that include the same headers intern the same things in the same order. A trail is one
 * thread's memory of what followed what: where it guesses right, one comparison takes the place of
 * a hash and a cache miss in the table. A zeroed one is empty.
 */
struct intern_trail {
	VEC(const struct interned *) next; /* by id */
	uint32_t last;
};

/* As intern(). */
uint32_t intern_along(const struct intern_pool *pool, struct intern_trail *trail, const void *data,
		      size_t size);

/* NULL if absent. */
const struct interned *intern_find(const struct intern_pool *pool, const void *data, size_t size);

static inline const struct interned *intern_get(const struct intern_pool *pool, uint32_t id)
{
	const struct interned **page =
		atomic_load_explicit(&pool->pages[id / INTERN_PAGE_SIZE], memory_order_relaxed);

	return page[id % INTERN_PAGE_SIZE];
}

static inline uint32_t intern_count(const struct intern_pool *pool)
{
	return *pool->count;
}
