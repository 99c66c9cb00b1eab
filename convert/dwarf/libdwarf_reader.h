/*
 * The reference reader: libdwarf walks the entries and decodes their attributes. It is some thirty
 * times slower than the direct reader, and the tests hold the two to the same output.
 */
#pragma once

#include "convert/dwarf/entry.h"

/* The files that one worker has open. A zeroed one has none. */
struct libdwarf_reader {
	VEC(struct libdwarf_file *) files;
};

/* False for a unit that libdwarf is known to misread. */
bool libdwarf_can_read(const struct unit_context *context);

/*
 * As direct_read_entry(), or for the root, direct_read_unit(). The file must have passed
 * direct_check_unit().
 */
bool libdwarf_read_entry(struct libdwarf_reader *reader, struct unit_context *context,
			 entry_ref ref, struct entries *entries, struct error *err);

/* Closes `file`, or with NULL, all. */
void libdwarf_forget(struct libdwarf_reader *reader, const struct dwarf_file *file);
