/*
 * Operands that name one file. It is changed once, through its first name, and then the other names
 * are linked to the result. Names that were not given keep the old file: it may be a cache's.
 */
#pragma once

#include <sys/stat.h>

#include "common/base/error.h"
#include "common/base/vec.h"

struct linked_file {
	struct stat status; /* before the change */
	VEC(const char *) names;
};

/* In the order of their first names, which they borrow. */
typedef VEC(struct linked_file) linked_files;

linked_files hard_links_group(const char *const *paths, uint32_t count);
/* Does nothing if the first name still leads to the old file. */
bool hard_links_restore(const struct linked_file *file, struct error *err);
void hard_links_free(linked_files *files);
