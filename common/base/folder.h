/* The files in and below a folder. */
#pragma once

#include "common/base/error.h"
#include "common/base/vec.h"

typedef VEC(char *) path_list;

/* What to take besides regular files and folders with ordinary names. */
enum folder_reach {
	FOLDER_HIDDEN = 1,	   /* names that start with a dot */
	FOLDER_LINKED_FILES = 2,   /* symbolic links to files, even broken ones */
	FOLDER_LINKED_FOLDERS = 4, /* each folder is still read only once */
};

/*
 * Adds their paths, sorted. `reach` is a set of the flags above. A folder that cannot be read is an
 * error, which names it.
 */
bool folder_list(path_list *files, const char *folder, unsigned reach, struct error *err);
void path_list_free(path_list *paths);
