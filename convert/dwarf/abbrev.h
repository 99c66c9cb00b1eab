/* Abbreviation tables, compiled into plans for reading or skipping an entry. */
#pragma once

#include "convert/dwarf/entry.h"

/* An attribute that we want, or that must be read to find its end. */
struct step {
	uint64_t constant; /* the value of a form that takes no bytes */
	uint32_t skip;	   /* bytes of unwanted attributes before it */
	uint16_t name, form;
	int8_t size;
	bool is_wanted; /* by entry_apply(); a step that is not may still be one for body_read() */
};

/* Where an attribute lies in an entry of fixed size. A size of 0 means that it is absent. */
struct spot {
	uint8_t at, size;
};

struct abbrev {
	uint64_t code;
	uint32_t first_step, step_count;
	uint32_t tail; /* bytes after the last step */
	int32_t size;  /* of all attributes, or VARIABLE_SIZE */
	uint16_t tag;
	bool has_children, is_kept, states_alignment;
	/*
	 * Nine entries in ten are plain: of fixed size, with no wanted attribute but flags and
	 * these, in their usual forms. They are read without going through the steps.
	 */
	bool is_plain;
	uint16_t flags;
	struct spot name, type, value, byte_size, sibling;
	uint32_t constant_value, constant_byte_size;
	uint32_t place; /* of its attributes in their section */
};

/* One worker's tables. A zeroed one is empty. */
struct abbrev_cache {
	VEC(struct abbrev) abbrevs;
	VEC(struct step) steps;
	VEC(struct abbrev_table {
		const struct dwarf_unit *unit; /* the first that used it */
		uint32_t first, count;
		bool has_rare_forms;
	}) tables;
	bool reads_bodies, has_annotations;
	bool met_rare_form;    /* in the table being read */
	struct map by_address; /* to 1 + an index in `tables` */
};

/* Sets the context's range of abbreviations. Pointers into the cache do not survive the call. */
bool abbrev_load(struct abbrev_cache *cache, struct unit_context *context, struct error *err);
bool abbrev_is_loaded(const struct abbrev_cache *cache, const struct dwarf_unit *unit);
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
