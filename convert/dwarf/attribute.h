/* Attributes as they are encoded, and what their values mean within a unit. */
#pragma once

#include "common/base/name_tape.h"
#include "common/format/dwarf_constants.h"
#include "convert/dwarf/dwarf_file.h"

struct attribute {
	uint64_t value;	     /* a number, offset or index; for a block, its length */
	const uint8_t *data; /* a block, or an inline string */
	uint16_t name, form;
};

typedef VEC(uint64_t) address_list;

/* A unit, with what its root entry says about reading the rest. Private to a worker. */
struct unit_context {
	const struct dwarf_unit *unit;
	const struct strings *strings;
	const struct dwarf_file *address_file; /* for a split unit, that of its skeleton */
	struct name_tape *names;	       /* a worker's, or NULL */
	address_list *range_starts;	       /* a worker's: see attribute_ranges() */
	uint64_t str_offsets_base, addr_base, ranges_base, base_address;
	uint32_t first_abbrev, abbrev_count;
	/* Of the first abbreviations, whose codes are 1, 2, 3... in one byte. */
	uint32_t direct_count;
	uint64_t loclists_base;
	bool reads_bodies, lists_callees; /* see body.h */
	bool enters_namespaces; /* for their functions and variables, as if at file scope */
	bool has_rare_forms;	/* see libdwarf_can_read() */
	/* The first fault met. The functions below give 0 after one, so it can be checked late. */
	const char *damage;
};

enum { VARIABLE_SIZE = -1, UNKNOWN_FORM = -2 };

/* In bytes, or one of the two values above. */
int form_size(uint64_t form, const struct dwarf_unit *unit);

/* Reads the value for `attribute->form`. False if an indirect form is not known. */
bool attribute_read(struct attribute *attribute, struct cursor *in, const struct dwarf_unit *unit);

static inline bool form_is_signed(uint16_t form)
{
	return form == DW_FORM_sdata || form == DW_FORM_implicit_const;
}

static inline bool form_is_constant(uint16_t form)
{
	return form == DW_FORM_data1 || form == DW_FORM_data2 || form == DW_FORM_data4 ||
	       form == DW_FORM_data8 || form == DW_FORM_udata || form_is_signed(form);
}

static inline bool form_is_block(uint16_t form)
{
	return form == DW_FORM_exprloc || form == DW_FORM_block1 || form == DW_FORM_block2 ||
	       form == DW_FORM_block4 || form == DW_FORM_block;
}

/* A LEB128, by which GCC's split units name a string. */
static inline bool form_is_long_index(uint16_t form)
{
	return form == DW_FORM_strx || form == DW_FORM_GNU_str_index;
}

string_id intern_debug_string(struct unit_context *context, const struct dwarf_file *file,
			      uint64_t offset);

/*
 * A string of .debug_str is hashed once, however many units name it. To stay in the processor's
 * cache, the table has one word for a few offsets: an id, and which of them it is for.
 */
static inline string_id debug_string(struct unit_context *context, const struct dwarf_file *file,
				     uint64_t offset)
{
	if (offset < file->sections.bytes[DEBUG_STR].size) {
		const uint32_t known = atomic_load_explicit(
			&file->string_ids[offset / STRING_STRIDE], memory_order_acquire);

		if (known && known % STRING_STRIDE == offset % STRING_STRIDE)
			return known / STRING_STRIDE;
	}
	return intern_debug_string(context, file, offset);
}

string_id attribute_string(struct unit_context *context, const struct attribute *attribute);
entry_ref attribute_reference(struct unit_context *context, const struct attribute *attribute);

/* Notes the fault, and gives 0. */
uint32_t context_damaged(struct unit_context *context, const char *fault);
/* Item `index` of a table of `size`-byte numbers that starts at `base`. */
uint64_t table_item(struct unit_context *context, const struct dwarf_file *file,
		    enum debug_section section, uint64_t base, uint64_t index, uint8_t size);
