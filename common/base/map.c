#include "common/base/map.h"

#include "common/base/memory.h"

/* A slot is in use if it has the map's generation. */
struct map_slot {
	uint64_t key;
	uint32_t value, generation;
};

/*
 * Many keys are ids that are visited in order, so neighbouring keys get neighbouring slots. A probe
 * steps over such a run at once.
 */
static struct map_slot *find(const struct map *map, uint64_t key)
{
	enum { RUN = 256 };
	const uint64_t mixed = (key / RUN ^ key >> 33) * 0x9e3779b97f4a7c15U;

	for (size_t i = (size_t)((mixed >> 32) + key % RUN);; i += RUN + 1) {
		struct map_slot *slot = &map->slots[i & (map->capacity - 1)];

		if (slot->generation != map->generation || slot->key == key)
			return slot;
	}
}

void map_reserve(struct map *map, size_t count)
{
	const struct map old = *map;

	if (2 * count < map->capacity)
		return;
	while (2 * count >= map->capacity)
		map->capacity = map->capacity ? 2 * map->capacity : 64;
	map->slots = NEW(struct map_slot, map->capacity);
	map->generation = 1;
	for (size_t i = 0; i < old.capacity; i++) {
		const struct map_slot *slot = &old.slots[i];

		if (slot->generation == old.generation)
			*find(map, slot->key) = (struct map_slot){slot->key, slot->value, 1};
	}
	free(old.slots);
}

uint32_t *map_at(struct map *map, uint64_t key)
{
	if (2 * map->count >= map->capacity)
		map_reserve(map, map->count);
	struct map_slot *slot = find(map, key);

	if (slot->generation != map->generation) {
		*slot = (struct map_slot){key, 0, map->generation};
		map->count++;
	}
	return &slot->value;
}

uint32_t map_get(const struct map *map, uint64_t key)
{
	if (!map->count)
		return 0;
	const struct map_slot *slot = find(map, key);

	return slot->generation == map->generation ? slot->value : 0;
}

void map_clear(struct map *map)
{
	map->count = 0;
	if (++map->generation == 0)
		map_free(map);
}

void map_free(struct map *map)
{
	free(map->slots);
	*map = (struct map){0};
}
