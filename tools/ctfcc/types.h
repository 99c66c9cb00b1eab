/* Converting and merging, with the launcher's options. */
#pragma once

#include "common/base/file.h"
#include "tools/ctfcc/launch.h"

/* Most options shape the finished file, and would harm CTF that is yet to be merged. */
enum purpose { FOR_MERGING, FOR_READERS };

struct product {
	const char *path;
	enum purpose purpose;
	bool drops_dwarf;
};

/* Gives a file the CTF of its own DWARF. */
bool types_convert(const struct launch *launch, struct product product, struct error *err);
/* Makes `copy` the same without its DWARF, or leaves it empty if there is no C. Closes `file`. */
bool types_extract(const struct launch *launch, struct file *file, struct buffer *copy,
		   struct error *err);
/* Gives a file the CTF of the inputs. */
bool types_merge(const struct launch *launch, struct product product, const char *const *inputs,
		 uint32_t count, struct error *err);
/* The same without merging, from a link that has the same loaded bytes. */
bool types_copy(const struct launch *launch, const char *twin, const char *output,
		struct error *err);
