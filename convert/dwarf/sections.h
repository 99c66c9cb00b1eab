/* The debug sections that we read, decompressed and relocated once for both readers. */
#pragma once

#include "common/base/file.h"
#include "convert/dwarf/relocate.h"

enum debug_section {
	DEBUG_INFO,
	DEBUG_TYPES,
	DEBUG_ABBREV,
	DEBUG_STR,
	DEBUG_LINE_STR,
	DEBUG_STR_OFFSETS,
	DEBUG_ADDR,
	DEBUG_RANGES,
	DEBUG_RNGLISTS,
	DEBUG_CU_INDEX,
	DEBUG_TU_INDEX,
	DEBUG_SUP,
	/* These are large, and only BTF needs them. */
	DEBUG_LOC,
	DEBUG_LOCLISTS,
	DEBUG_LINE, /* only for the names of files */
	DEBUG_SECTION_COUNT
};

/* An object may have many sections of a name, in COMDAT groups. They are joined, as by a linker. */
struct debug_sections {
	struct bytes bytes[DEBUG_SECTION_COUNT];
	uint8_t *copies[DEBUG_SECTION_COUNT]; /* NULL where the file's own bytes serve */
	unknown_relocations unknown;	      /* in the units; see unrelocated.h */
};

/* In a split file the names end in `.dwo`. */
const char *debug_section_name(enum debug_section section, bool is_split);

bool elf_has_dwarf(const struct elf *elf);
/* That of the first unit; 0 if it cannot be told without decompressing. */
uint8_t elf_dwarf_address_size(const struct elf *elf);

/* Errors do not name the file. Free the sections even after a failure. */
bool debug_sections_load(struct debug_sections *sections, const struct file *file,
			 const struct elf *elf, bool is_split, struct error *err);
/* Adds the location lists, which that leaves out. */
bool debug_sections_load_locations(struct debug_sections *sections, const struct file *file,
				   const struct elf *elf, bool is_split, struct error *err);
bool debug_sections_load_lines(struct debug_sections *sections, const struct file *file,
			       const struct elf *elf, struct error *err);
void debug_sections_free(struct debug_sections *sections);
