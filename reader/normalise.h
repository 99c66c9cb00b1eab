/* Each format has its own way to write some things. This restates them as the model has them. */
#pragma once

#include "common/format/ctf.h"
#include "common/model/unit.h"

/* How the Sun dialects write an enum that is only declared. */
static inline bool is_undefined_enum(const struct type *type)
{
	return type->kind == KIND_ENUM && type->name && !type->count &&
	       (!type->size || type->size == UNDEFINED_ENUM_SIZE);
}

static inline bool defines_name(const struct type *type)
{
	return type->name && type->kind != KIND_FORWARD && type->visibility != HIDDEN;
}

/* Changes each type where it lies, and follows no edge. Doing it twice is harmless. */
void normalise_types(struct graph *graph, const struct format *format,
		     const struct strings *strings);
/* That, and what needs the whole unit, whose graph has no parent. */
void normalise_unit(struct unit *unit, const struct format *format, const struct strings *strings);

/* The Sun dialects keep `signed char` only where `char` is unsigned. Else the machine must tell. */
enum char_sign sun_char_sign(const struct graph *graph, const struct strings *strings);
