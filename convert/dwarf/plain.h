/* Reads the fields of a plain entry; see struct abbrev. */
#pragma once

#include "convert/dwarf/scanner.h"

/*
 * The loops over plain entries are most of a conversion. They keep their place in a local
 * variable, so what they call must be inlined.
 */
#define HOT static inline __attribute__((always_inline))

/* NULL if the entry at `at` must take the general route, or is the end of a list. */
HOT const struct abbrev *peek_abbrev(const struct scanner *scanner, const uint8_t *at)
{
	return at < scanner->plain_end && *at - 1U < scanner->direct_count
		       ? &scanner->abbrevs[*at - 1U]
		       : NULL;
}

HOT uint32_t number_at(const uint8_t *bytes, const struct spot *spot, bool big_endian)
{
	return (load_u32(bytes + spot->at, big_endian) & spot->mask) + spot->constant;
}

/* An inline name moves the other attributes along. Sets `*bytes` to NULL if it is a long one. */
static inline string_id other_name(const struct scanner *scanner, const struct abbrev *abbrev,
				   const uint8_t **bytes)
{
	struct attribute name = {.form = abbrev->name_form, .data = *bytes};

	if (name.form == DW_FORM_string) {
		const uint8_t *end = memchr(*bytes, 0, MAX_SHORT_NAME + 1);

		*bytes = end ? end + 1 : NULL;
	} else {
		name.value = number_at(*bytes, &abbrev->name, scanner->in.big_endian);
	}
	return *bytes ? attribute_string(scanner->context, &name) : NO_NAME;
}

/* Returns where the spots are counted from, or NULL if the entry is not plain after all. */
HOT const uint8_t *take_name(const struct scanner *scanner, const struct abbrev *abbrev,
			     const uint8_t *bytes, string_id *name, bool big_endian)
{
	if (abbrev->name_form == DW_FORM_strp) {
		*name = debug_string(scanner->context, scanner->file,
				     load_u32(bytes + abbrev->name.at, big_endian));
	} else if (abbrev->name_form) {
		const uint8_t *rest = bytes;

		*name = other_name(scanner, abbrev, &rest);
		return rest;
	} else {
		*name = NO_NAME;
	}
	return bytes;
}

/* False if it is out of bounds, which the general route will report. */
HOT bool take_type(const struct scanner *scanner, const struct abbrev *abbrev, const uint8_t *bytes,
		   entry_ref *type, bool big_endian)
{
	const uint32_t offset = load_u32(bytes + abbrev->type.at, big_endian) & abbrev->type.mask;

	*type = abbrev->type.mask ? scanner->unit_start + offset : 0;
	return offset < scanner->unit_size;
}
