/* Chosen types and symbols in C, with offsets, sizes and holes, for people to read. */
#pragma once

#include <stdio.h>

#include "reader/types.h"

struct show_style {
	uint32_t cacheline; /* in bytes, or 0 for no marks */
	bool expands;	    /* members' structs, unions and typedefs are opened in place */
	const struct warning_sink *warnings;
};

/* Both print each distinct match once, and fail if there is none. Errors do not name the file. */
bool show_type(FILE *out, const struct types *types, struct show_style style, const char *name,
	       struct error *err);
bool show_symbol(FILE *out, const struct types *types, struct show_style style, const char *name,
		 struct error *err);
