/* A file of DWARF and the headers of its units. Once loaded, all workers share it. */
#pragma once

#include <stdatomic.h>

#include "common/base/map.h"
#include "common/base/string_pool.h"
#include "convert/dwarf/sections.h"

/* An entry is known by the address of its bytes, which is unique across sections and files. */
typedef uintptr_t entry_ref;

struct dwarf_unit {
	const struct dwarf_file *file;
	const uint8_t *start, *root, *end;
	uint64_t abbrev_offset;
	uint64_t signature;   /* of a type unit, or a split unit's id; 0 if the header has none */
	uint64_t type_offset; /* of a type unit's type */
	uint64_t str_offsets_start, rnglists_start,
		loclists_start; /* of its parts of a package's sections */
	enum debug_section section;
	uint8_t version, offset_size, address_size;
	bool is_type_unit;
	atomic_bool is_reached; /* a type unit whose type some other unit has taken */
};

enum { STRING_STRIDE = 8 };

struct dwarf_file {
	const struct file *file;
	bool big_endian, is_split;
	uint8_t latest_version; /* of its units */
	struct debug_sections sections;
	VEC(struct dwarf_unit) units; /* .debug_info's, then .debug_types' */
	uint32_t type_unit_count;
	struct map type_units, split_units; /* a signature to 1 + an index in `units` */
	_Atomic uint32_t *string_ids;	    /* see debug_string() */
	const struct dwarf_file *supplement;
};

/* Borrows `file`. Errors do not name it. Free the result even after a failure. */
bool dwarf_file_load(struct dwarf_file *dwarf, const struct file *file, const struct elf *elf,
		     bool is_split, struct error *err);
void dwarf_file_free(struct dwarf_file *dwarf);

/* The unit whose entries include that address, or NULL. */
struct dwarf_unit *dwarf_unit_at(const struct dwarf_file *dwarf, entry_ref ref);

/* For messages. */
static inline uint64_t dwarf_offset_of(const struct dwarf_unit *unit, entry_ref ref)
{
	return ref - (entry_ref)unit->file->sections.bytes[unit->section].data;
}
