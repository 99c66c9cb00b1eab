#include "convert/dwarf/location.h"

#include "convert/dwarf/scanner.h"

enum { NO_OPERATION = 0 }; /* DWARF reserves it */

/* The unknown relocations that the scan has not yet passed. */
struct remaining {
	const struct unknown_relocation *next, *end;
};

/* Steps over those before `limit`. True if there were any. */
static bool pass(struct remaining *remaining, const uint8_t *limit)
{
	const struct unknown_relocation *first = remaining->next;

	while (remaining->next < remaining->end && remaining->next->place < limit)
		remaining->next++;
	return remaining->next != first;
}

/* The plan of a unit's root has every attribute, but of its end we ask only whether it is there. */
static bool is_read(const struct step *step)
{
	return step->is_wanted && step->name != DW_AT_high_pc;
}

/* False if a value that we need has one, which is then the last that was passed. */
static bool scan_unit(struct scanner *scanner, struct remaining *remaining)
{
	if (pass(remaining, scanner->unit->root))
		return false;
	while (cursor_left(&scanner->in)) {
		const struct abbrev *abbrev = next_abbrev(scanner);

		for (uint32_t i = 0; abbrev && i < abbrev->step_count; i++) {
			const struct step *step = &scanner->steps[abbrev->first_step + i];

			pass(remaining,
			     scanner->in.at + MIN(step->skip, cursor_left(&scanner->in)));
			const struct attribute attribute = take_step(scanner, step);

			if (!pass(remaining, scanner->in.at) || !is_read(step))
				continue;
			if (!form_is_block(attribute.form) || !attribute.value || !attribute.data)
				return false;
			*(uint8_t *)attribute.data = NO_OPERATION; /* the section is our own copy */
		}
		cursor_skip(&scanner->in, abbrev ? abbrev->tail : 0);
	}
	pass(remaining, scanner->unit->end);
	return true;
}

static int compare_places(const void *a, const void *b)
{
	return ORDER((uintptr_t)((const struct unknown_relocation *)a)->place,
		     (uintptr_t)((const struct unknown_relocation *)b)->place);
}

bool settle_unrelocated(struct dwarf_file *dwarf, uint16_t machine, struct error *err)
{
	unknown_relocations *unknown = &dwarf->sections.unknown;
	struct abbrev_cache abbrevs = {0};
	bool ok = true;

	if (!unknown->count)
		return true;
	vec_sort(unknown, compare_places);
	struct remaining remaining = {unknown->items, unknown->items + unknown->count};

	while (ok && remaining.next < remaining.end) {
		struct unit_context context = {
			.unit = dwarf_unit_at(dwarf, (entry_ref)remaining.next->place)};

		if (!context.unit) {
			ok = refuse_relocation(remaining.next->type, machine, err);
		} else if ((ok = abbrev_load(&abbrevs, &context, err))) {
			struct scanner scanner =
				scanner_at(&abbrevs, &context, (entry_ref)context.unit->root);

			ok = scan_unit(&scanner, &remaining)
				     ? finish(&scanner, err)
				     : refuse_relocation(remaining.next[-1].type, machine, err);
		}
	}
	abbrev_cache_free(&abbrevs);
	return ok || error_wrap(err, "%s", debug_section_name(DEBUG_INFO, dwarf->is_split));
}
