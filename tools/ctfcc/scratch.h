/* A private folder for the files of one run. */
#pragma once

#include "tools/ctfcc/words.h"

/* A zeroed one has no folder yet. */
struct scratch {
	char *folder;
	word_list paths;
};

/* Makes the folder, if that has not been done. */
bool scratch_open(struct scratch *scratch, struct error *err);
/* Removes the folder with all that is in it. */
void scratch_close(struct scratch *scratch);

/* A new path in the open folder, which lasts as long as that. */
const char *scratch_path(struct scratch *scratch, const char *name);
