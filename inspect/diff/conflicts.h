/* Lists the names that one file defines in several ways, and how the ways differ. */
#pragma once

#include "reader/types.h"

/* Errors do not name the file. */
bool conflicts_print(FILE *out, const struct types *types, bool as_json, struct error *err);
