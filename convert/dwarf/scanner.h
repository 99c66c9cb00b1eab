/* Steps through a unit's entries in the mapped bytes. It is inline, being the hot path. */
#pragma once

#include <inttypes.h>

#include "convert/dwarf/abbrev.h"

struct scanner {
	struct cursor in;
	struct unit_context *context;
	const struct dwarf_unit *unit;
	const struct abbrev *abbrevs;
	const struct step *steps;
	uint32_t abbrev_count, direct_count;
	/* These spare the loops over plain entries some loads. */
	const struct dwarf_file *file;
	entry_ref unit_start;
	size_t unit_size;
	const uint8_t *plain_end; /* a plain entry before this can be read without checks */
	entry_ref position;	  /* of the latest entry */
	const uint8_t
		*parts_end; /* if set, the function being read has nothing of use after this */
	uint64_t sibling;   /* its DW_AT_sibling as an offset in the unit, or 0 */
};

static inline struct scanner scanner_at(const struct abbrev_cache *cache,
					struct unit_context *context, entry_ref ref)
{
	/* A code, a short name, the rest, and a word to spare. */
	enum { MARGIN = 1 + MAX_SHORT_NAME + 1 + MAX_PLAIN_SIZE + 4 };
	const struct dwarf_unit *unit = context->unit;
	const size_t size = (size_t)(unit->end - unit->start);

	return (struct scanner){
		.in = {unit->start + (ref - (entry_ref)unit->start), unit->end,
		       unit->file->big_endian, false},
		.context = context,
		.unit = unit,
		.abbrevs = cache->abbrevs.items + context->first_abbrev,
		.steps = cache->steps.items,
		.abbrev_count = context->abbrev_count,
		.direct_count = context->direct_count,
		.file = unit->file,
		.unit_start = (entry_ref)unit->start,
		.unit_size = size,
		.plain_end = unit->end - MIN(size, (size_t)MARGIN),
	};
}

/* Ends the scan: every loop then meets the unit's end. */
static inline void stop(struct scanner *scanner, const char *fault)
{
	if (!scanner->context->damage)
		scanner->context->damage = fault;
	scanner->in.at = scanner->in.end;
}

static inline bool is_sound(const struct scanner *scanner)
{
	return !scanner->in.overrun && !scanner->context->damage;
}

static inline bool finish(const struct scanner *scanner, struct error *err)
{
	const char *fault =
		scanner->in.overrun ? "it runs past the unit's end" : scanner->context->damage;

	return !fault || error_set(err, "damaged DWARF at or before 0x%" PRIx64 ": %s",
				   dwarf_offset_of(scanner->unit, scanner->position), fault);
}

/* NULL at the end of a list of siblings. */
static inline const struct abbrev *next_abbrev(struct scanner *scanner)
{
	if (scanner->in.at == scanner->in.end) {
		scanner->in.overrun |= !scanner->context->damage;
		return NULL;
	}
	scanner->position = (entry_ref)scanner->in.at;
	scanner->sibling = 0;
	const uint64_t code = cursor_uleb(&scanner->in);

	if (!code)
		return NULL;
	const struct abbrev *abbrev = abbrev_find(scanner->abbrevs, scanner->abbrev_count, code);

	if (!abbrev)
		stop(scanner, "an entry has an unknown abbreviation code");
	return abbrev;
}

static inline struct attribute take_step(struct scanner *scanner, const struct step *step)
{
	struct attribute attribute = {
		.value = step->constant, .name = step->name, .form = step->form};

	cursor_skip(&scanner->in, step->skip);
	if (step->size > 0 && step->size <= 8)
		attribute.value = cursor_uint(&scanner->in, (size_t)step->size);
	else if (step->is_number)
		attribute.value = cursor_uleb(&scanner->in);
	else if (step->size && !attribute_read(&attribute, &scanner->in, scanner->unit))
		stop(scanner, "an attribute has an unknown form");
	return attribute;
}

static inline void note_sibling(struct scanner *scanner, const struct attribute *attribute)
{
	scanner->sibling = attribute->form >= DW_FORM_ref1 && attribute->form <= DW_FORM_ref_udata
				   ? attribute->value
				   : 0;
}

/* For an entry whose children have been walked to `end`. Other sibling pointers are trusted. */
static inline void check_sibling(struct scanner *scanner, uint64_t sibling, const uint8_t *end)
{
	if (sibling && sibling != (entry_ref)end - scanner->unit_start)
		stop(scanner, "a sibling pointer is wrong");
}

/* With a null `entry`, only finds the end and the sibling. */
static inline void take_steps(struct scanner *scanner, const struct abbrev *abbrev,
			      struct entry *entry)
{
	const struct step *step = scanner->steps + abbrev->first_step;

	for (uint32_t left = abbrev->step_count; left; left--, step++) {
		const struct attribute attribute = take_step(scanner, step);

		if (attribute.name == DW_AT_sibling)
			note_sibling(scanner, &attribute);
		else if (entry && step->is_wanted)
			entry_apply(entry, &attribute, scanner->context);
	}
	cursor_skip(&scanner->in, abbrev->tail);
}

static inline void skip_attributes(struct scanner *scanner, const struct abbrev *abbrev)
{
	if (abbrev->size != VARIABLE_SIZE && !abbrev->has_sibling)
		cursor_skip(&scanner->in, (uint64_t)abbrev->size);
	else
		take_steps(scanner, abbrev, NULL);
}

static inline bool jump_to_sibling(struct scanner *scanner)
{
	const struct dwarf_unit *unit = scanner->unit;

	if (!scanner->sibling)
		return false;
	if (scanner->sibling < (size_t)(scanner->in.at - unit->start) ||
	    scanner->sibling > (size_t)(unit->end - unit->start))
		stop(scanner, "a sibling pointer is out of bounds");
	else
		scanner->in.at = unit->start + scanner->sibling;
	return true;
}

/* NULL if the entry at `at` must take the general route, or is the end of a list. */
static inline const struct abbrev *peek_abbrev(const struct scanner *scanner, const uint8_t *at)
{
	return at < scanner->plain_end && *at - 1U < scanner->direct_count
		       ? &scanner->abbrevs[*at - 1U]
		       : NULL;
}

/* Clang writes no sibling pointers, so each member of each struct is passed in this way. */
static inline void skip_plain_parts(struct scanner *scanner)
{
	const uint8_t *at = scanner->in.at;

	for (const struct abbrev *abbrev; (abbrev = peek_abbrev(scanner, at));) {
		const uint8_t *end = at + 1 + abbrev->plain_size;

		if (abbrev->plain_part_tag && abbrev->size != VARIABLE_SIZE)
			at = end;
		else if (abbrev->number_limit && (end[0] & end[1]) < 0x80)
			at = end + 1 + (end[0] >> 7);
		else
			break;
	}
	scanner->in.at = at;
}

static inline void skip_children(struct scanner *scanner)
{
	for (size_t depth = !jump_to_sibling(scanner); depth;) {
		skip_plain_parts(scanner);
		const struct abbrev *abbrev = next_abbrev(scanner);

		if (!abbrev) {
			depth--;
			continue;
		}
		skip_attributes(scanner, abbrev);
		depth += abbrev->has_children && !jump_to_sibling(scanner);
	}
}

/* For a plain entry whose name is a LEB128. Returns what follows that, or NULL if it is long. */
static inline const uint8_t *take_index(const uint8_t *bytes, uint64_t *index)
{
	struct cursor in = cursor_over((struct bytes){bytes, MAX_SHORT_NAME}, false);

	*index = cursor_uleb(&in);
	return in.overrun ? NULL : in.at;
}

/* What the loops over plain entries share; see struct abbrev. */

/*
 * The loops over plain entries are most of a conversion. They keep their place in a local
 * variable, so what they call must be inlined.
 */
#define HOT static inline __attribute__((always_inline))

HOT uint32_t number_at(const uint8_t *bytes, const struct spot *spot, bool big_endian)
{
	return (load_u32(bytes + spot->at, big_endian) & spot->mask) + spot->constant;
}
