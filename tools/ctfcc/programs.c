#include "tools/ctfcc/process.h"

#include <unistd.h>

#include "common/base/buffer.h"
#include "common/base/file.h"
#include "common/base/memory.h"

static bool leads_to(const char *path, const char *name)
{
	SCOPED char *target = path_follow_links(path);

	return strcmp(path_base_name(target), name) == 0;
}

/* ccache has links too. One that has led back here must not be taken again. */
static bool is_launcher(const char *path)
{
	return leads_to(path, "ctfcc") || (getenv(RUNNING_VARIABLE) && leads_to(path, "ccache"));
}

/*
 * The next of PATH's folders joined to `name`, or NULL at the end. An empty one is the current one.
 */
static char *next_on_path(const char **rest, const char *name)
{
	const char *folder = *rest;

	if (!folder)
		return NULL;
	const size_t length = strcspn(folder, ":");

	*rest = folder[length] ? folder + length + 1 : NULL;
	return text_format("%.*s%s/%s", (int)length, folder, length ? "" : ".", name);
}

static char *search(const char *name, bool skips_launchers)
{
	const char *rest = getenv("PATH");
	char *path;

	if (strchr(name, '/'))
		return text_format("%s", name);
	while ((path = next_on_path(&rest, name)) &&
	       (!path_is_file(path) || access(path, X_OK) != 0 ||
		(skips_launchers && is_launcher(path))))
		free(path);
	return path;
}

char *program_find(const char *name)
{
	return search(name, true);
}

char *program_links_folder(const char *self)
{
	static const char *const places[] = {LINKS_FROM_BINDIR, "links"};
	SCOPED char *named = search(self, false);
	SCOPED char *program = named ? path_real(named) : NULL;
	char *folder = NULL;

	for (size_t i = 0; program && !folder && i < sizeof places / sizeof *places; i++) {
		SCOPED char *place = path_beside(program, places[i]);

		folder = path_real(place);
	}
	return folder;
}

/* ccache tells by a compiler's file when it has changed, so it must find the real one. */
void program_prepare_children(const char *compiler)
{
	const char *rest = getenv("PATH");
	SCOPED struct buffer others = {0};
	bool has_link = false;

	for (char *path; (path = next_on_path(&rest, compiler)); free(path)) {
		if (leads_to(path, "ctfcc")) {
			has_link = true;
			continue;
		}
		buffer_append(&others, path, strlen(path) - strlen(compiler) - 1);
		buffer_uint(&others, ':', 1);
	}
	if (has_link && others.size) {
		others.data[others.size - 1] = 0;
		setenv("CCACHE_PATH", (const char *)others.data, false);
	}
	setenv(RUNNING_VARIABLE, "1", true);
}

bool program_is_under_ccache(void)
{
	SCOPED char *parent = text_format("/proc/%ld/exe", (long)getppid());

	return leads_to(parent, "ccache");
}
