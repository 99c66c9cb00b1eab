/* Converting and merging, with the launcher's options. */
#pragma once

#include "lib/merge/merge.h"
#include "tools/ctfcc/launch.h"

/* Gives an object the CTF of its own DWARF. */
bool types_convert(const struct launch *launch, const char *path, bool drops_dwarf,
		   struct error *err);
/* Makes `copy` such an object without its DWARF, or leaves it empty if there is no C. */
bool types_extract(const struct launch *launch, const char *path, struct buffer *copy,
		   struct error *err);
/* `request` has the files. `is_object` says that the output will be linked, and so merged, again.
 */
bool types_merge(const struct launch *launch, struct link_request request, bool is_object,
		 struct error *err);
