#include "tools/ctfcc/process.h"

#include <errno.h>
#include <ftw.h>

enum { MAX_OPEN_FOLDERS = 8 };

bool scratch_open(struct scratch *scratch, struct error *err)
{
	/* Where GCC too would go. */
	const char *const roots[] = {getenv("TMPDIR"), "/tmp", "."};
	int cause = 0;

	for (size_t i = 0; !scratch->folder && i < COUNT_OF(roots); i++) {
		if (!roots[i] || !*roots[i])
			continue;
		char *folder = text_format("%s/ctfcc-XXXXXX", roots[i]);

		scratch->folder = mkdtemp(folder);
		cause = errno;
		if (!scratch->folder)
			free(folder);
	}
	return scratch->folder ||
	       error_raise(err, ERROR_SYSTEM, "cannot make a temporary folder: %s",
			   strerror(cause));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status;
	(void)kind;
	(void)place;
	remove(path);
	return 0;
}

void scratch_close(struct scratch *scratch)
{
	if (scratch->folder)
		nftw(scratch->folder, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
	free(scratch->folder);
	words_free(&scratch->paths);
}

const char *scratch_path(struct scratch *scratch, const char *name)
{
	vec_push(&scratch->paths,
		 text_format("%s/%u-%s", scratch->folder, scratch->paths.count, name));
	return *vec_last(&scratch->paths);
}
