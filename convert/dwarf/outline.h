/* Where the entries of a unit's file scope start, and which heads they have become. */
#pragma once

#include "common/model/unit.h"
#include "convert/dwarf/entry.h"

/* An index into the marks. */
typedef uint32_t mark_id;

enum { NO_MARK = 0 };

struct outline {
	VEC(struct mark {
		entry_ref position;
		head_id head;	     /* NO_HEAD for a type that has not been read */
		cached_shape cached; /* if the sink has this type already */
	}) marks;		     /* in order, after a placeholder */
	entry_ref start, end;	     /* of the unit */
	index_list buckets;	     /* by offset / 4: a mark there, times 4, plus its offset % 4 */
};

/* Call when the marks are complete. */
void outline_index(struct outline *outline, const struct dwarf_unit *unit);
/* The last mark at or before `ref`, if that lies in the unit. */
mark_id outline_search(const struct outline *outline, entry_ref ref);
void outline_free(struct outline *outline);

/* Finds nearly every mark, and never a wrong one. */
static inline mark_id outline_peek(const struct outline *outline, entry_ref ref)
{
	const size_t offset = ref - outline->start;
	const uint32_t bucket =
		offset / 4 < outline->buckets.count ? outline->buckets.items[offset / 4] : 0;

	return (bucket ^ offset) % 4 ? NO_MARK : bucket / 4;
}
