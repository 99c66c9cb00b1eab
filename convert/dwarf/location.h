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

/* Where a parameter is when its function is entered. */
struct arrival {
	enum {
		ARRIVES_UNSEEN,	  /* the location does not say */
		ARRIVES_CONSTANT, /* the code has its value built in */
		ARRIVES_IN_REGISTERS,
		ARRIVES_OTHERWISE, /* as on the stack */
	} how;
	uint8_t count, registers[2]; /* by DWARF's numbering */
	/* Unless the size is 0, the one register has only these of its bytes. */
	uint8_t piece_offset, piece_size;
};

/* A list of locations counts if it starts at `entry`, or up to `slack` bytes later. */
struct arrival arrival_of(struct unit_context *context, const struct attribute *location,
			  uint64_t entry, uint64_t slack);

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
