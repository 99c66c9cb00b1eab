/*
 * Packs one DWARF entry into three numbers, so that keys.c can compare it in three instructions:
 *
 *	int value;	facts: its offset, width and flags	name: a token	type: an offset
 *
 * Most entries are *plain*: their abbreviation puts each attribute at a fixed place. A plan for
 * that abbreviation then packs them with a few masked loads. Any other is read attribute by
 * attribute.
 */
#pragma once

#include "convert/dwarf/scanner.h"
#include "convert/dwarf/unit_reader.h"

/* Equal tokens are equal names. One name may have several, which only costs another key. */
typedef uint32_t name_token;

/* Tokens are string ids, then offsets in .debug_str, then names of up to three letters. */
enum { RAW_NAME = 8 << 24, SHORT_NAME = 15 << 24 };

/* An entry or a part, before its reference is followed. */
struct packed_entry {
	uint64_t facts; /* all else that it says */
	name_token name;
	uint32_t type; /* an offset in the unit, or 0 */
};

/* How to read a plain entry, in the fewest steps. Offsets count from its code. */
struct packing_plan {
	uint64_t facts; /* those that its abbreviation fixes */
	uint32_t name_mask, type_mask, value_mask;
	uint32_t name_flag;  /* RAW_NAME, unless it has no name */
	uint32_t name_limit; /* a smaller number there is an offset that serves as a token */
	uint8_t name_at, type_at, value_at, width_at;
	uint8_t width_mask, value_shift, size;
	uint8_t number_limit; /* as its abbreviation's */
	bool is_indexed;      /* its name is an index into the name table */
	uint8_t role;	      /* a part's tag, ROLE_HEAD, or 0 if it is not plain */
};

enum { ROLE_HEAD = UINT8_MAX };

/* For one unit. */
struct packer {
	struct unit_reader *reader;
	struct scanner scanner;
	const uint8_t *start;
	uint32_t raw_limit;	 /* as `name_limit` */
	struct bytes name_table; /* the unit's part of .debug_str_offsets, if that is simple */
	struct packing_plan plans[UINT8_MAX + 1]; /* by the first byte of a code */
};

/* What was found at some place. */
struct found_entry {
	struct packed_entry packed;
	const uint8_t *end;	     /* NULL if no packed entry can stand for it */
	const struct abbrev *abbrev; /* NULL at the end of a list */
	uint64_t sibling;
};

/* A converter may let offsets stand for names in only one of its files. */
void packer_begin(struct packer *packer, struct unit_reader *reader, bool trusts_offsets);

/* Any head if `part_tag` is 0, or else any child. A child that says nothing has no facts. */
struct found_entry read_any(struct packer *packer, const uint8_t *at, uint16_t part_tag);

/* For read_plain(). Returns where its offsets count from, or NULL if the name is long. */
const uint8_t *read_odd_name(const struct packer *packer, const uint8_t *at, name_token *name);

/* Whether a token is of a name that is not empty. */
bool token_has_letters(const struct packer *packer, name_token name);

/* Returns the entry's end, or NULL if it is no plain one of that role. */
HOT const uint8_t *read_plain(const struct packer *packer, const uint8_t *at, uint8_t role,
			      struct packed_entry *packed)
{
	if (at >= packer->scanner.plain_end || packer->plans[*at].role != role)
		return NULL;
	const struct packing_plan *plan = &packer->plans[*at];
	uint32_t word = load_u32(at + plan->name_at, false) & plan->name_mask;

	if (plan->is_indexed)
		word = word < packer->name_table.size / 4
			       ? load_u32(packer->name_table.data + 4 * (size_t)word, false)
			       : UINT32_MAX;
	packed->name = word | plan->name_flag;
	if (__builtin_expect(word >= plan->name_limit, 0)) {
		name_token name;

		if (!(at = read_odd_name(packer, at, &name)))
			return NULL;
		packed->name = name;
	}
	const uint64_t value = load_u32(at + plan->value_at, false) & plan->value_mask;

	packed->type = load_u32(at + plan->type_at, false) & plan->type_mask;
	packed->facts = plan->facts + (value << plan->value_shift) +
			(at[plan->width_at] & plan->width_mask);
	at += plan->size;
	if (!plan->number_limit)
		return at;
	const uint32_t high = at[0] & 0x80 ? at[1] : 0, last = at[at[0] >> 7];

	packed->facts += (uint64_t)((at[0] & 0x7fU) | high << 7) << plan->value_shift;
	return last < plan->number_limit ? at + 1 + (at[0] >> 7) : NULL;
}

HOT struct found_entry read_head(struct packer *packer, const uint8_t *at)
{
	struct found_entry head;

	head.end = read_plain(packer, at, ROLE_HEAD, &head.packed);
	if (__builtin_expect(!head.end, 0))
		return read_any(packer, at, 0);
	head.abbrev = &packer->scanner.abbrevs[*at - 1];
	head.sibling = number_at(head.end - head.abbrev->plain_size, &head.abbrev->sibling, false);
	return head;
}
