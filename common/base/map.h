/* A hash map from 64-bit keys to 32-bit values, for one thread. A zeroed one is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct map {
	struct map_slot *slots;
	size_t capacity, count;
	uint32_t generation;
};

/* The key's value, 0 if the key is new. The pointer holds until the next call. */
uint32_t *map_at(struct map *map, uint64_t key);
/* 0 if absent. */
uint32_t map_get(const struct map *map, uint64_t key);
/* Makes room for that many keys at once. */
void map_reserve(struct map *map, size_t count);
/* Takes constant time and keeps the memory. */
void map_clear(struct map *map);
void map_free(struct map *map);

static inline uint64_t map_pair(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}
