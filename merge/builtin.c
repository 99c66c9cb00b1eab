/* A kernel's built-in modules, which are known only as ranges of its addresses. */
#include "merge/state.h"

/* The first of the ranges that hold the address, or the count of all. */
static uint32_t find_range(const module_ranges *ranges, uint64_t address)
{
	uint32_t low = 0, high = ranges->count;

	while (low < high) {
		const uint32_t middle = low + (high - low) / 2;

		if (ranges->items[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low < ranges->count && ranges->items[low].start <= address ? low : ranges->count;
}

/* Code tells best, since a variable's address may be that of another which overrode it. */
string_id child_of_unit(const struct image *image, const struct unit_record *unit)
{
	const struct unit_symbol *sample = NULL;

	for (uint32_t i = 0; image->builtins.count && i < unit->symbols.count; i++) {
		const struct unit_symbol *symbol = &unit->symbols.items[i];

		if (symbol->place == PLACE_STATIC && (!sample || sample->kind < symbol->kind))
			sample = symbol;
	}
	const uint32_t range =
		sample ? find_range(&image->builtins, sample->address) : image->builtins.count;

	return range < image->builtins.count ? image->builtins.items[range].module : image->child;
}

/* DTrace goes by each symbol's own address, whichever unit describes it. */
void route_bindings(struct merger *merger, const struct image *image, uint32_t first)
{
	const module_ranges *ranges = &image->builtins;
	const uint32_t end = merger->bindings.count;

	for (uint32_t i = first; i < end; i++) {
		struct binding *binding = &merger->bindings.items[i];

		binding->group = merger->units.items[binding->unit].group;
		if (!ranges->count || !binding->entry)
			continue;
		const uint64_t address = binding->entry->address;
		uint32_t range = find_range(ranges, address);

		binding->group =
			map_get(&merger->named_groups,
				range < ranges->count ? ranges->items[range].module : image->child);
		while (++range < ranges->count && ranges->items[range].start <= address) {
			struct binding copy = merger->bindings.items[i];

			copy.group = map_get(&merger->named_groups, ranges->items[range].module);
			copy.is_copy = true;
			vec_push(&merger->bindings, copy);
		}
	}
}
