/* Abbreviation tables, compiled into plans for reading or skipping an entry. */
#pragma once

#include "convert/dwarf/entry.h"

/* An attribute that we want, or that must be read to find its end. */
struct step {
	uint64_t constant; /* the value of a form that takes no bytes */
	uint32_t skip;	   /* bytes of unwanted attributes before it */
	uint16_t name, form;
	int8_t size;
	bool is_number; /* of variable size, as an unsigned LEB128 */
	bool is_wanted; /* by entry_apply(); a step that is not may still be one for body_read() */
};

/*
 * How to find a number in a plain entry: load the word at `at`, mask it, and add the constant.
 * Nothing branches on its form. A zeroed one gives 0.
 */
struct spot {
	int32_t at;
	uint32_t mask, constant;
};

enum { MAX_PLAIN_SIZE = 48, MAX_SHORT_NAME = 7 };

/* How likely a type is to be looked up for its own sake, as far as its abbreviation tells. */
enum standing { STANDING_NONE, STANDING_NAMELESS_RECORD, STANDING_NAMED };

struct abbrev {
	uint64_t code;
	uint32_t first_step, step_count;
	uint32_t tail;	/* bytes after the last step */
	int32_t size;	/* of all attributes, or VARIABLE_SIZE */
	uint32_t place; /* of its attributes in their section */
	uint16_t tag;
	uint8_t standing;
	bool has_children, is_kept, is_type, states_alignment, has_rare_forms;
	bool has_chain; /* of GCC's annotations: see body.h */
	bool has_sibling;
	/*
	 * Nearly every entry is plain: after a name, perhaps, it is of fixed size, with no wanted
	 * attribute but flags and these. It is read without going through the steps.
	 */
	bool is_plain_head;
	/*
	 * Not 0 for an enumerator that is plain but for a last LEB128, as Clang writes it. If its
	 * last byte is below this, the number has ended and is not negative.
	 */
	uint8_t number_limit;
	bool is_skimmable;	 /* a plain type whose size or sibling leads to the next */
	uint8_t value_shift;	 /* from bytes to bits */
	uint16_t plain_part_tag; /* its own tag, if it is a plain part */
	uint16_t part_tag;	 /* that of its parts, if it has children */
	uint16_t name_form, flags;
	uint32_t plain_size;
	struct spot name, type, value, width, sibling; /* the width is in bits for a part */
};

/* One worker's tables. A zeroed one is empty. */
struct abbrev_cache {
	VEC(struct abbrev) abbrevs;
	VEC(struct abbrev_table {
		uint32_t dialect;
		uint32_t first, count, direct_count;
		bool has_rare_forms;
	}) tables;
	struct map by_address; /* to 1 + an index in `tables` */
	VEC(struct step) steps;
	/* Each unit numbers the same abbreviations in its own way, so their plans outlast the
	 * tables. */
	VEC(struct known_abbrev {
		struct bytes written; /* from its tag on */
		uint32_t dialect;
		struct abbrev plan;
	}) known;
	struct map by_hash; /* to 1 + an index in those */
	bool reads_bodies, has_annotations;
};

/* Sets the context's range of abbreviations. Pointers into the cache do not survive the call. */
bool abbrev_load(struct abbrev_cache *cache, struct unit_context *context, struct error *err);
bool abbrev_is_loaded(const struct abbrev_cache *cache, const struct dwarf_unit *unit);
void abbrev_drop_tables(struct abbrev_cache *cache);
/* Drops the plans too, which refer to their file. */
void abbrev_cache_clear(struct abbrev_cache *cache);
void abbrev_cache_free(struct abbrev_cache *cache);

const struct abbrev *abbrev_search(const struct abbrev *table, uint32_t count, uint64_t code);

/* NULL if the table has no such code. Compilers number them from 1 without gaps. */
static inline const struct abbrev *abbrev_find(const struct abbrev *table, uint32_t count,
					       uint64_t code)
{
	if (code - 1 < count && table[code - 1].code == code)
		return &table[code - 1];
	return abbrev_search(table, count, code);
}
