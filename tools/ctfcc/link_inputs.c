/*
 * Finds the objects and static libraries that a link was given, as the linker would. One that turns
 * out not to have been linked does no harm, since the merge passes over it.
 */
#include "tools/ctfcc/launch.h"

#include <limits.h>

enum { MAX_SCRIPTS = 256 }; /* which also ends a cycle */

struct search {
	struct launch *launch;
	word_list *inputs;
	word_list defaults; /* the compiler's folders, once it has been asked */
	word_list pending;  /* what scripts name: files, and libraries with their -l */
	uint32_t scripts;
};

/* As `INPUT(libx.a -ly)` or `GROUP(a.o, AS_NEEDED(b.so))`, which may pose as a shared library. */
static void read_script(struct search *search, struct bytes bytes)
{
	static const char separators[] = " \t\r\n(),;\"";
	SCOPED char *text = text_format("%.*s", (int)MIN(bytes.size, (size_t)INT_MAX), bytes.data);
	uint32_t depth = 0; /* of brackets, within such a command */

	for (const char *at = text; at && *at;) {
		const size_t length = MAX(strcspn(at, separators), (size_t)1);
		SCOPED char *word = text_format("%.*s", (int)length, at);

		if (strncmp(word, "/*", 2) == 0) {
			at = strstr(at, "*/");
			at = at ? at + 2 : NULL;
			continue;
		}
		at += length;
		if (word_is(word, "INPUT GROUP") || (depth && word_is(word, "AS_NEEDED")))
			depth++;
		else if (depth && word[0] == ')')
			depth--;
		else if (depth && !strchr(separators, word[0]))
			words_add(&search->pending, word);
	}
}

/* Whether there is such a file. */
static bool try_file(struct search *search, const char *path)
{
	struct error ignored;
	struct file file;

	if (!path_is_file(path))
		return false;
	if (paths_name_one_file(path, search->launch->invocation.output))
		return true;
	const struct object_facts facts = object_examine(path);

	if (facts.is_linker_input) {
		words_add(search->inputs, path);
	} else if (!facts.is_elf && file_open(&file, path, &ignored)) {
		if (file.bytes.size && search->scripts++ < MAX_SCRIPTS)
			read_script(search, file.bytes);
		file_close(&file);
	}
	return true;
}

/* `name` is the value of -l. */
static bool try_folder(struct search *search, const char *folder, const char *name)
{
	const bool is_exact = name[0] == ':';
	SCOPED char *archive =
		text_format(is_exact ? "%s/%s" : "%s/lib%s.a", folder, name + is_exact);
	SCOPED char *shared = text_format("%s/lib%s.so", folder, name);

	return (!(search->launch->invocation.traits & PREFERS_ARCHIVES) &&
		try_file(search, shared)) ||
	       try_file(search, archive);
}

static void add_folders(word_list *folders, const char *list)
{
	SCOPED char *copy = text_format("%.*s", (int)strcspn(list, "\n"), list);
	char *rest;

	for (char *folder = strtok_r(copy, ":", &rest); folder;
	     folder = strtok_r(NULL, ":", &rest)) {
		SCOPED char *real = path_real(folder);

		if (real)
			words_add(folders, real);
	}
}

/* The answer has a line "libraries: =FOLDER:FOLDER". Clang's leaves out LIBRARY_PATH. */
static void list_default_folders(struct launch *launch, word_list *folders)
{
	SCOPED char *text = launch->invocation.is_linker
				    ? NULL
				    : launch_ask(launch, ADDING("-print-search-dirs"));
	const char *line = text ? strstr(text, ": =") : NULL, *more = getenv("LIBRARY_PATH");

	if (line && (line = strstr(line + 1, ": =")))
		add_folders(folders, line + strlen(": ="));
	if (text && more)
		add_folders(folders, more);
	words_add(folders, "/usr/local/lib");
}

static void find_library(struct search *search, const char *name)
{
	EACH (folder, &search->launch->invocation.folders)
		if (try_folder(search, *folder, name))
			return;
	if (!search->defaults.count)
		list_default_folders(search->launch, &search->defaults);
	EACH (folder, &search->defaults)
		if (try_folder(search, *folder, name))
			return;
}

void link_inputs_list(struct launch *launch, word_list *inputs)
{
	struct search search = {.launch = launch, .inputs = inputs};

	EACH (path, &launch->invocation.operands)
		try_file(&search, *path);
	EACH (name, &launch->invocation.libraries)
		find_library(&search, *name);
	for (uint32_t i = 0; i < search.pending.count; i++) {
		const char *word = search.pending.items[i];
		SCOPED char *exact = text_format(":%s", word);

		if (word_is(word, "-l*"))
			find_library(&search, word + strlen("-l"));
		else if (!try_file(&search, word))
			find_library(&search, exact);
	}
	words_free(&search.defaults);
	words_free(&search.pending);
}
