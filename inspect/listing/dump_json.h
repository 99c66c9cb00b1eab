/* A file's dictionaries as JSON, with the ids, names and flags that it gives them. */
#pragma once

#include "reader/types.h"

/* `parts` is a set of `enum part`. */
void dump_json(FILE *out, const struct types *types, unsigned parts);
