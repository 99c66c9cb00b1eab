/* Turns a decoded dictionary into a unit, leaving its dialect's habits behind. */
#pragma once

#include "common/model/losses.h"
#include "reader/reader.h"

/* How the Sun dialects write an enum that is only declared. */
static inline bool is_undefined_enum(const struct type *type)
{
	return type->kind == KIND_ENUM && type->name && !type->count &&
	       (!type->size || type->size == UNDEFINED_ENUM_SIZE);
}

/*
 * A child's unit also holds the part of its parent that it reaches, so it must have its parent.
 * Otherwise the unit's ids are the dictionary's. Errors name the file.
 */
bool import_unit(const struct dictionary *dict, const struct losses *losses, struct unit *unit,
		 struct error *err);

/* The types alone, with their ids, of a dictionary that is no child. */
void import_base(const struct dictionary *dict, struct unit *unit);

/* The Sun dialects keep `signed char` only where `char` is unsigned. Else the machine must tell. */
enum char_sign sun_char_sign(const struct graph *graph, const struct strings *strings);

/* Part of both: frees types that were written in `format` of its habits. */
void import_normalise(struct unit *unit, const struct format *format,
		      const struct strings *strings);
