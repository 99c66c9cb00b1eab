#include "common/base/intern.h"

#include <pthread.h>
#include <stdatomic.h>

#include "common/base/bytes.h"
#include "common/base/hash.h"
#include "common/base/recovery.h"
#include "common/base/vec.h"

enum {
	SHARD_COUNT = 8,
	FIRST_TABLE_SIZE = 16,
	SMALL_TABLE_SIZE = 1024,
	FIRST_BLOCK_SIZE = 4096,
	MAX_BLOCK_SIZE = 1 << 18
};

/*
 * A slot has half of a record's hash, and then 1 + its id. So neither growing nor passing over
 * other records visits them, which would be a cache miss for each.
 *
 * A table that has been outgrown stays allocated, since a reader may still be probing it.
 */
struct table {
	size_t mask;
	_Atomic uint64_t slots[];
};

struct intern_shard {
	struct table *_Atomic table;
	char cache_line[64]; /* keeps the writers' fields away from what every reader loads */
	pthread_mutex_t lock;
	size_t used;
	uint8_t *room;
	size_t room_size, block_size;
	VEC(void *) blocks;
	char next_cache_line[64];
};

static void *shard_allocate(struct intern_shard *shard, size_t size)
{
	vec_push(&shard->blocks, memory_zeroed(size, 1));
	return *vec_last(&shard->blocks);
}

static struct table *new_table(struct intern_shard *shard, size_t size)
{
	struct table *table = shard_allocate(shard, sizeof *table + size * sizeof *table->slots);

	table->mask = size - 1;
	return table;
}

void intern_init(struct intern_pool *pool)
{
	pool->shards = NEW(struct intern_shard, SHARD_COUNT);
	pool->pages = memory_zeroed(INTERN_PAGE_COUNT, sizeof *pool->pages);
	pool->count = memory_zeroed(1, 64);
	for (struct intern_shard *shard = pool->shards; shard < pool->shards + SHARD_COUNT;
	     shard++) {
		pthread_mutex_init(&shard->lock, NULL);
		shard->table = new_table(shard, FIRST_TABLE_SIZE);
		shard->block_size = FIRST_BLOCK_SIZE;
	}
}

void intern_free(struct intern_pool *pool)
{
	if (!pool->shards)
		return;
	for (struct intern_shard *shard = pool->shards; shard < pool->shards + SHARD_COUNT;
	     shard++) {
		EACH (block, &shard->blocks)
			free(*block);
		vec_free(&shard->blocks);
		pthread_mutex_destroy(&shard->lock);
	}
	for (uint32_t page = 0; page * INTERN_PAGE_SIZE < *pool->count; page++)
		free(pool->pages[page]);
	free(pool->shards);
	free(pool->pages);
	free(pool->count);
	*pool = (struct intern_pool){0};
}

static inline struct intern_shard *shard_of(const struct intern_pool *pool, uint64_t hash)
{
	return &pool->shards[hash % SHARD_COUNT];
}

static inline uint32_t key_of(uint64_t hash)
{
	return (uint32_t)(hash / SHARD_COUNT);
}

static inline const struct interned *probe(const struct intern_pool *pool, uint64_t hash,
					   const void *data, size_t size)
{
	struct table *table =
		atomic_load_explicit(&shard_of(pool, hash)->table, memory_order_acquire);

	for (size_t i = key_of(hash);; i++) {
		const uint64_t slot =
			atomic_load_explicit(&table->slots[i & table->mask], memory_order_acquire);

		if (!slot)
			return NULL;
		if (slot >> 32 != key_of(hash))
			continue;
		const struct interned *record = intern_get(pool, (uint32_t)slot - 1);

		if (record->size == size && memcmp(record->data, data, size) == 0)
			return record;
	}
}

static void place(struct table *table, uint64_t slot)
{
	size_t i = (size_t)(slot >> 32);

	while (atomic_load_explicit(&table->slots[i & table->mask], memory_order_relaxed))
		i++;
	atomic_store_explicit(&table->slots[i & table->mask], slot, memory_order_release);
}

static bool has_room(size_t table_size, size_t count)
{
	return count <= table_size / 4 * 3;
}

static void make_room(struct intern_shard *shard, size_t count)
{
	struct table *old = shard->table;
	size_t size = old->mask + 1;

	if (has_room(size, count))
		return;
	for (size *= size < SMALL_TABLE_SIZE ? 8 : 2; !has_room(size, count);)
		size *= 2;
	struct table *table = new_table(shard, size);

	for (size_t i = 0; i <= old->mask; i++) {
		const uint64_t slot = atomic_load_explicit(&old->slots[i], memory_order_relaxed);

		if (slot)
			place(table, slot);
	}
	atomic_store_explicit(&shard->table, table, memory_order_release);
}

void intern_expect(const struct intern_pool *pool, size_t count)
{
	for (struct intern_shard *shard = pool->shards; shard < pool->shards + SHARD_COUNT;
	     shard++) {
		struct hold hold;

		hold_lock(&hold, &shard->lock);
		make_room(shard, count / SHARD_COUNT);
		hold_release(&hold);
	}
}

static struct interned *new_record(struct intern_shard *shard, size_t data_size)
{
	const size_t size = (size_t)align_up(sizeof(struct interned) + data_size + 1, 8);

	if (size > shard->block_size / 4)
		return shard_allocate(shard, size);
	if (size > shard->room_size) {
		shard->block_size = MIN(2 * shard->block_size, (size_t)MAX_BLOCK_SIZE);
		shard->room = shard_allocate(shard, shard->block_size);
		shard->room_size = shard->block_size;
	}
	void *record = shard->room;

	shard->room += size;
	shard->room_size -= size;
	return record;
}

static void assign_id(const struct intern_pool *pool, struct interned *record)
{
	const uint32_t id = atomic_fetch_add(pool->count, 1);

	if (id / INTERN_PAGE_SIZE >= INTERN_PAGE_COUNT)
		memory_exhausted();
	const struct interned **_Atomic *page = &pool->pages[id / INTERN_PAGE_SIZE];

	if (!*page) {
		const struct interned **absent = NULL;
		const struct interned **fresh =
			memory_resize(NULL, INTERN_PAGE_SIZE, sizeof(void *));

		if (!atomic_compare_exchange_strong(page, &absent, fresh))
			free(fresh);
	}
	record->id = id;
	/* GCC loads an atomic pointer plainly where it is subscripted. */
	atomic_load(page)[id % INTERN_PAGE_SIZE] = record;
}

static __attribute__((noinline)) const struct interned *
insert(const struct intern_pool *pool, uint64_t hash, const void *data, size_t size)
{
	struct intern_shard *shard = shard_of(pool, hash);
	struct hold hold;

	if (size > UINT32_MAX)
		memory_exhausted();
	hold_lock(&hold, &shard->lock);
	const struct interned *found = probe(pool, hash, data, size);

	if (!found) {
		struct interned *record = new_record(shard, size);

		record->hash = hash;
		record->size = (uint32_t)size;
		memcpy(record->data, data, size);
		assign_id(pool, record);
		make_room(shard, ++shard->used);
		place(shard->table, (uint64_t)key_of(hash) << 32 | (record->id + 1));
		found = record;
	}
	hold_release(&hold);
	return found;
}

static inline const struct interned *find_or_insert(const struct intern_pool *pool, uint64_t hash,
						    const void *data, size_t size)
{
	const struct interned *found = probe(pool, hash, data, size);

	return found ? found : insert(pool, hash, data, size);
}

uint32_t intern(const struct intern_pool *pool, const void *data, size_t size)
{
	return find_or_insert(pool, hash_bytes(data, size), data, size)->id;
}

uint32_t intern_along(const struct intern_pool *pool, struct intern_trail *trail, const void *data,
		      size_t size)
{
	if (trail->last >= trail->next.count)
		vec_extend(&trail->next, (size_t)trail->last + 256);
	const struct interned **guess = &trail->next.items[trail->last];

	if (!*guess || (*guess)->size != size || memcmp((*guess)->data, data, size) != 0)
		*guess = find_or_insert(pool, hash_bytes(data, size), data, size);
	trail->last = (*guess)->id;
	if (trail->last < trail->next.count)
		__builtin_prefetch(trail->next.items[trail->last]);
	return trail->last;
}

const struct interned *intern_find(const struct intern_pool *pool, const void *data, size_t size)
{
	const uint64_t hash = hash_bytes(data, size);

	return probe(pool, hash, data, size);
}
