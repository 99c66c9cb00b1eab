/* Every way in which DWARF says where a function or a static variable lies. */
#pragma once

#include "common/model/unit.h"
#include "convert/dwarf/attribute.h"

/* ---- location.c ---- */

/* The value of DW_AT_low_pc or the like, in any form. */
enum place attribute_address(struct unit_context *context, const struct attribute *attribute,
			     uint64_t *address);
/* The value of DW_AT_location. */
enum place attribute_location(struct unit_context *context, const struct attribute *attribute,
			      uint64_t *address);
/* Adds the start of each range of DW_AT_ranges to the context's list. */
void attribute_ranges(struct unit_context *context, const struct attribute *attribute);

/* ---- arrival.c ---- */

/* Which register a parameter is in when its function is entered. */

enum { NO_REGISTER = -1 };

/* By DWARF's numbering, or NO_REGISTER if `location` does not say. */
int arrival_register(struct unit_context *context, const struct attribute *location,
		     uint64_t entry);

/* ---- unrelocated.c ---- */

/*
 * Compilers put all sorts of relocations in attributes that say nothing of types. For 32-bit x86,
 * GCC may give an argument at a call site as `symbol@gotoff`, which takes R_386_GOTOFF. So one that
 * we do not know is judged by where it lies:
 *
 *   in an attribute that we never read   it is passed over
 *   in an expression that we read        the expression becomes one that cannot be worked out
 *   anywhere else                        the file is refused
 */

/* Call before any unit is read. Errors do not name the file. */
bool settle_unrelocated(struct dwarf_file *dwarf, uint16_t machine, struct error *err);
