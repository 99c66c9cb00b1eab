/* The units that a file's DWARF has, without their content. */
#pragma once

#include "common/base/file.h"
#include "common/base/string_pool.h"
#include "common/elf/elf_file.h"

struct dwarf_source {
	string_id path, folder; /* either may be none */
	uint64_t size;		/* of its DWARF, which linking does not change */
	uint32_t index;		/* among all the file's units, as a conversion numbers them */
	bool may_be_c;		/* a split unit's skeleton does not tell */
	bool is_link_time;	/* made by GCC's LTO, for the code of other units */
};

typedef VEC(struct dwarf_source) dwarf_sources;

/* Lists the compilation units. Errors do not name the file. Free the list even after a failure. */
bool list_dwarf_sources(dwarf_sources *sources, const struct file *file, const struct elf *elf,
			const struct strings *strings, struct error *err);
