#pragma once

#include "tools/ctfcc/launch.h"
#include "tools/ctfcc/taken.h"

/*
 * Gives the linked file the types of what was taken. `witness` is NULL, or a link of the same
 * inputs whose DWARF stands for those that have any; it may be the linked file itself. `twin` is
 * NULL, or such a link that has the symbol table which the linked file lacks.
 */
bool gather_types(struct launch *launch, const struct taken *taken, const char *witness,
		  const char *twin, struct error *err);
