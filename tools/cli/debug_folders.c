#include "tools/cli/arguments.h"

#include "common/base/file.h"
#include "common/base/memory.h"

char *find_debuginfod_cache(void)
{
	const char *given = getenv("DEBUGINFOD_CACHE_PATH"), *caches = getenv("XDG_CACHE_HOME");
	const char *home = getenv("HOME");

	if (given && *given)
		return text_format("%s", given);
	char *old = text_format("%s/.debuginfod_client_cache", home ? home : "");

	if (path_is_directory(old))
		return old;
	free(old);
	if (caches && *caches)
		return text_format("%s/debuginfod_client", caches);
	return home ? text_format("%s/.cache/debuginfod_client", home) : NULL;
}
