/* An entry's bytes, boiled down to three numbers that can be compared. See forms.h. */
#pragma once

#include "convert/dwarf/plain.h"

/* Equal tokens are equal names. One name may have several, which only costs another form. */
typedef uint32_t name_token;

/* Tokens are string ids, then offsets in .debug_str, then names of up to three letters. */
enum { RAW_NAME = 8 << 24, SHORT_NAME = 15 << 24 };

/* An entry or a part, before its reference is followed. */
struct reading {
	uint64_t facts; /* all else that it says */
	name_token name;
	uint32_t type; /* an offset in the unit, or 0 */
};

/* How to read a plain entry, in the fewest steps. Offsets count from its code. */
struct recipe {
	uint64_t facts; /* those that its abbreviation fixes */
	uint32_t name_mask, type_mask, value_mask;
	uint32_t name_limit; /* a smaller number there is an offset that serves as a token */
	uint8_t name_at, type_at, value_at, width_at;
	uint8_t width_mask, value_shift, size;
	uint8_t role; /* a part's tag, ROLE_HEAD, or 0 if it is not plain */
};

enum { ROLE_HEAD = UINT8_MAX };

/* For one unit. */
struct readings {
	struct scanner scanner;
	const uint8_t *start;
	uint32_t raw_limit;	 /* as `name_limit` */
	struct bytes name_table; /* the unit's part of .debug_str_offsets, if that is simple */
	struct recipe recipes[UINT8_MAX + 1]; /* by the first byte of a code */
};

/* What was found at some place. */
struct finding {
	struct reading reading;
	const uint8_t *end;	     /* NULL if no reading can stand for it */
	const struct abbrev *abbrev; /* NULL at the end of a list */
	uint64_t sibling;
};

/* A converter may let offsets stand for names in only one of its files. */
void readings_begin(struct readings *readings, const struct abbrev_cache *abbrevs,
		    struct unit_context *context, bool trusts_offsets);

/* Any head if `part_tag` is 0, or else any child. A child that says nothing has no facts. */
struct finding read_any(struct readings *readings, const uint8_t *at, uint16_t part_tag);

/* For read_plain(). Returns where its offsets count from, or NULL if the name is long. */
const uint8_t *read_odd_name(const struct readings *readings, const uint8_t *at, name_token *name);

/* Whether a token is of a name that is not empty. */
bool token_has_letters(const struct readings *readings, name_token name);

/* Returns the entry's end, or NULL if it is no plain one of that role. */
HOT const uint8_t *read_plain(const struct readings *readings, const uint8_t *at, uint8_t role,
			      struct reading *reading)
{
	if (at >= readings->scanner.plain_end || readings->recipes[*at].role != role)
		return NULL;
	const struct recipe *recipe = &readings->recipes[*at];
	const uint32_t word = load_u32(at + recipe->name_at, false);

	reading->name = (word | RAW_NAME) & recipe->name_mask;
	if (__builtin_expect((word & recipe->name_mask) >= recipe->name_limit, 0)) {
		name_token name;

		if (!(at = read_odd_name(readings, at, &name)))
			return NULL;
		reading->name = name;
	}
	const uint64_t value = load_u32(at + recipe->value_at, false) & recipe->value_mask;

	reading->type = load_u32(at + recipe->type_at, false) & recipe->type_mask;
	reading->facts = recipe->facts + (value << recipe->value_shift) +
			 (at[recipe->width_at] & recipe->width_mask);
	return at + recipe->size;
}

HOT struct finding read_head(struct readings *readings, const uint8_t *at)
{
	struct finding head;

	head.end = read_plain(readings, at, ROLE_HEAD, &head.reading);
	if (__builtin_expect(!head.end, 0))
		return read_any(readings, at, 0);
	head.abbrev = &readings->scanner.abbrevs[*at - 1];
	head.sibling = number_at(head.end - head.abbrev->plain_size, &head.abbrev->sibling, false);
	return head;
}
