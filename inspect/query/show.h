/* Chosen types and symbols in C, with offsets, sizes and holes, for people to read. */
#pragma once

#include "inspect/core/model.h"

/* Both print every match, and fail if there is none. Errors do not name the file. */
bool show_type(FILE *out, const struct model *model, const char *name, struct error *err);
bool show_symbol(FILE *out, const struct model *model, const char *name, struct error *err);
