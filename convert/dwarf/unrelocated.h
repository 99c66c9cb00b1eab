/*
 * Compilers put all sorts of relocations in attributes that say nothing of types. For 32-bit x86,
 * GCC may give an argument at a call site as `symbol@gotoff`, which takes R_386_GOTOFF. So one that
 * we do not know is judged by where it lies:
 *
 *   in an attribute that we never read   it is passed over
 *   in an expression that we read        the expression becomes one that cannot be worked out
 *   anywhere else                        the file is refused
 */
#pragma once

#include "convert/dwarf/abbrev.h"

/* Call before any unit is read. Errors do not name the file. */
bool settle_unrelocated(struct dwarf_file *dwarf, uint16_t machine, struct error *err);
