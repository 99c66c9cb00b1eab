/* Lists the names that one file defines in several ways, and how the ways differ. */
#pragma once

#include "inspect/core/model.h"

/* Errors do not name the file. */
bool conflicts_print(FILE *out, const struct model *model, bool as_json, struct error *err);
