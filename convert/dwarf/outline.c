#include "convert/dwarf/outline.h"

void outline_index(struct outline *outline, const struct dwarf_unit *unit)
{
	const entry_ref start = outline->start = (entry_ref)unit->start;
	const struct mark *marks = outline->marks.items;

	outline->end = (entry_ref)unit->end;
	vec_reset(&outline->buckets, (outline->end - start) / 4 + 1);
	uint32_t *buckets = outline->buckets.items;

	for (mark_id id = MIN(outline->marks.count, UINT32_MAX / 4) - 1; id > 0; id--) {
		const size_t offset = marks[id].position - start;

		buckets[offset / 4] = id * 4 + (uint32_t)(offset % 4);
	}
}

mark_id outline_search(const struct outline *outline, entry_ref ref)
{
	const mark_id exact = outline_peek(outline, ref);
	mark_id low = NO_MARK, high = outline->marks.count;

	if (exact || ref < outline->start || ref >= outline->end)
		return exact;
	while (high - low > 1) {
		const mark_id middle = low + (high - low) / 2;

		if (outline->marks.items[middle].position <= ref)
			low = middle;
		else
			high = middle;
	}
	return low;
}

void outline_free(struct outline *outline)
{
	vec_free(&outline->marks);
	vec_free(&outline->buckets);
}
