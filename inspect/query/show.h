/* Chosen types and symbols in C, with offsets, sizes and holes, for people to read. */
#pragma once

#include "inspect/core/model.h"

struct show_style {
	uint32_t cacheline; /* in bytes, or 0 for no marks */
	bool expands;	    /* members' structs, unions and typedefs are opened in place */
};

/* Both print every match, and fail if there is none. Errors do not name the file. */
bool show_type(FILE *out, const struct model *model, struct show_style style, const char *name,
	       struct error *err);
bool show_symbol(FILE *out, const struct model *model, struct show_style style, const char *name,
		 struct error *err);
