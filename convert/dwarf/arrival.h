/* Which register a parameter is in when its function is entered. */
#pragma once

#include "convert/dwarf/attribute.h"

enum { NO_REGISTER = -1 };

/* By DWARF's numbering, or NO_REGISTER if `location` does not say. */
int arrival_register(struct unit_context *context, const struct attribute *location,
		     uint64_t entry);
