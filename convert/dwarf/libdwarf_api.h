/* Opens our prepared sections with libdwarf, and hides how its versions differ. */
#pragma once

#if LIBDWARF_IN_FOLDER
#include <libdwarf/libdwarf.h>
#else
#include <libdwarf.h>
#endif

#include "convert/dwarf/dwarf_file.h"

/* For one thread only. */
struct libdwarf_file {
	const struct dwarf_file *file;
	Dwarf_Debug debug;
	void *access;
	enum debug_section present[DEBUG_SECTION_COUNT];
	uint32_t present_count;
};

/* NULL on failure. */
struct libdwarf_file *libdwarf_open(const struct dwarf_file *file, struct error *err);
void libdwarf_close(struct libdwarf_file *opened);

int libdwarf_sibling(Dwarf_Debug debug, Dwarf_Die die, Dwarf_Die *next, Dwarf_Error *failure);
