/*
 * The link runs exactly as it was typed, since the build id is a hash of all that the linker
 * writes. The merge then finds out for itself what was linked. Where the result cannot tell, the
 * same inputs are linked a second time, to a temporary file, with DWARF and with nothing stripped.
 */
#include "tools/ctfcc/link.h"

#include "tools/ctfcc/object.h"
#include "tools/ctfcc/types.h"

enum second_link {
	/* Compiling writes other files too, such as that of -MF, so the real run must be the last.
	 */
	SECOND_LINK_FIRST,
	SECOND_LINK_AFTER,
	SECOND_LINK_FOR_LTO, /* only if LTO objects have DWARF that the result lacks */
};

/* The first row that fits counts. */
static const struct link_rule {
	uint32_t with, without; /* traits */
	enum second_link second_link;
} link_rules[] = {
	{HAS_C_SOURCES, FULL_DEBUG, SECOND_LINK_FIRST}, /* no object is left to give the types */
	{HAS_C_SOURCES | STRIPS, 0, SECOND_LINK_FIRST}, /* nor is their DWARF */
	{STRIPS | HIDES_SYMBOLS, 0, SECOND_LINK_AFTER}, /* nothing shows what was kept */
	{0, 0, SECOND_LINK_FOR_LTO},
};

struct link {
	struct launch *launch;
	const char *unstripped; /* NULL until that link has been tried */
	bool has_unstripped;
	word_list inputs;
};

static const char *link_unstripped(void *context)
{
	struct link *link = context;
	struct error ignored;

	if (!link->unstripped && scratch_open(&link->launch->scratch, &ignored)) {
		link->unstripped = scratch_path(&link->launch->scratch, "linked");
		link->has_unstripped = launch_link_unstripped(link->launch, link->unstripped) == 0;
	}
	return link->has_unstripped ? link->unstripped : NULL;
}

static void add_input(struct link *link, const char *path)
{
	if (object_examine(path).is_linker_input &&
	    !paths_name_one_file(path, link->launch->invocation.output))
		words_add(&link->inputs, path);
}

/* Whether the folder has the library. One that turns out not to have been linked does no harm. */
static bool try_folder(struct link *link, const char *folder, const char *name)
{
	SCOPED char *archive = text_format(name[0] == ':' ? "%s/%s" : "%s/lib%s.a", folder,
					   name + (name[0] == ':'));
	SCOPED char *shared = text_format("%s/lib%s.so", folder, name);
	const bool is_shared =
		path_is_file(shared) && !(link->launch->invocation.traits & PREFERS_ARCHIVES);

	if (!is_shared)
		add_input(link, archive);
	return is_shared || path_is_file(archive);
}

/* The answer has a line "libraries: =FOLDER:FOLDER". */
static void list_compilers_folders(struct launch *launch, word_list *folders)
{
	SCOPED char *text = launch->invocation.is_linker
				    ? NULL
				    : launch_ask(launch, ADDING("-print-search-dirs"));
	char *line = text ? strstr(text, ": =") : NULL, *rest;

	line = line ? strstr(line + 1, ": =") : NULL;
	for (char *folder = line ? strtok_r(line + 3, ":\n", &rest) : NULL; folder;
	     folder = strtok_r(NULL, ":\n", &rest)) {
		SCOPED char *real = realpath(folder, NULL);

		if (real)
			words_add(folders, real);
	}
	words_add(folders, "/usr/local/lib");
}

static void list_inputs(struct link *link)
{
	const struct invocation *invocation = &link->launch->invocation;
	word_list defaults = {0};

	EACH (path, &invocation->operands)
		add_input(link, *path);
	EACH (name, &invocation->libraries) {
		bool is_found = false;

		EACH (folder, &invocation->folders)
			is_found = is_found || try_folder(link, *folder, *name);
		if (!is_found && !defaults.count)
			list_compilers_folders(link->launch, &defaults);
		EACH (folder, &defaults)
			is_found = is_found || try_folder(link, *folder, *name);
	}
	words_free(&defaults);
}

static bool add_types(struct link *link, enum second_link second_link, struct error *err)
{
	const struct invocation *invocation = &link->launch->invocation;
	const struct object_facts facts = object_examine(invocation->output);

	/* GCC's -r makes one LTO object of several, which the last link will compile. */
	if (facts.lacks_code)
		return facts.has_dwarf ||
		       error_set(err,
				 "%s: joining LTO objects drops their types; compile them with -g",
				 invocation->output);
	list_inputs(link);
	return types_merge(
		link->launch,
		(struct link_request){.inputs = (const char *const *)link->inputs.items,
				      .input_count = link->inputs.count,
				      .output = invocation->output,
				      .link_unstripped = link_unstripped,
				      .context = link,
				      .needs_unstripped = second_link != SECOND_LINK_FOR_LTO},
		invocation->traits & IS_PARTIAL, err);
}

int link_program(struct launch *launch)
{
	const struct invocation *invocation = &launch->invocation;
	const struct stat stamp = file_stamp(invocation->output);
	const struct link_rule *rule = link_rules;
	struct link link = {.launch = launch};
	struct error err;

	while ((invocation->traits & (rule->with | rule->without)) != rule->with)
		rule++;
	if (rule->second_link == SECOND_LINK_FIRST)
		link_unstripped(&link);
	const int status = launch_run(launch, NULL, ALOUD);

	if (!status && launch_check_written(launch, invocation->output, &stamp) &&
	    !add_types(&link, rule->second_link, &err))
		launch_complain(launch, invocation->output, &err);
	words_free(&link.inputs);
	return status;
}
