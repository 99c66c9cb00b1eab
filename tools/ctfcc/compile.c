/*
 * Types come from DWARF. Where the build asks for none, we add -g and drop the result again. Where
 * -g would change more than that, the source is compiled twice: once for its types, then as typed.
 */
#include "tools/ctfcc/launch.h"

#include <glob.h>
#include <unistd.h>

#include "common/elf/elf_file.h"
#include "tools/ctfcc/process.h"
#include "writer/file/output_file.h"

static bool matches_a_file(const char *pattern)
{
	glob_t found = {0};
	const bool matches = glob(pattern, GLOB_NOSORT, NULL, &found) == 0;

	globfree(&found);
	return matches;
}

enum vendor plain_vendor(const struct invocation *invocation)
{
	SCOPED char *named = program_find(invocation->compiler);
	SCOPED char *path = named ? path_follow_links(named) : NULL;

	if (!path || (invocation->traits & HAS_HIDDEN_OPTIONS) || !object_examine(path).is_elf)
		return VENDOR_OTHER;
	if (strstr(path_base_name(path), "gcc"))
		return VENDOR_GCC;
	SCOPED char *configurations = path_beside(path, "*.cfg");

	return strstr(path_base_name(path), "clang") && !getenv("CCC_OVERRIDE_OPTIONS") &&
			       !matches_a_file(configurations) && !matches_a_file("/etc/clang*")
		       ? VENDOR_CLANG
		       : VENDOR_OTHER;
}

/* A wrapper or a configuration file may add -g. With -###, the driver shows what it would run. */
static enum vendor identify_compiler(struct launch *launch)
{
	enum vendor vendor = plain_vendor(&launch->invocation);
	SCOPED char *text = NULL;
	word_list words = {0};

	if (vendor || !(text = launch_ask(launch, ADDING("-###"))))
		return vendor;
	char *command = strstr(text, "cc1");

	if (command) {
		command[strcspn(command, "\n")] = 0;
		words_split(&words, command + strcspn(command, " "));
		vendor = strstr(text, "clang version") ? VENDOR_CLANG
			 : strstr(text, "gcc version") ? VENDOR_GCC
						       : VENDOR_OTHER;
	}
	EACH (word, &words)
		invocation_add_option(&launch->invocation, *word);
	words_free(&words);
	return vendor;
}

/* Most of what -g costs goes into saying where variables are, which only BTF asks. */
static const char *const *debug_options(const struct launch *launch, enum vendor vendor)
{
	static const char *const options[][8] = {
		[VENDOR_OTHER] = {"-g"},
		[VENDOR_GCC] = {"-g", "-fno-var-tracking", "-fno-var-tracking-assignments",
				"-gno-variable-location-views", "-gno-statement-frontiers",
				"-gno-inline-points", "-gno-column-info"},
		[VENDOR_CLANG] = {"-g", "-gno-column-info"},
	};
	const struct format *format = launch->options.settings.target.format;

	return options[launch->options.debug == DEBUG_KEEP || (format && format->is_for_tracers)
			       ? VENDOR_OTHER
			       : vendor];
}

static struct stat *stamp_objects(const struct invocation *invocation)
{
	struct stat *stamps = NEW(struct stat, invocation->sources.count);

	for (uint32_t i = 0; i < invocation->sources.count; i++)
		stamps[i] = file_stamp(invocation->sources.items[i].object);
	return stamps;
}

/* `added` is NULL if the build has asked for DWARF itself. */
static int compile_once(struct launch *launch, const char *const *added)
{
	const struct invocation *invocation = &launch->invocation;
	SCOPED struct stat *stamps = stamp_objects(invocation);
	const int status = launch_run(launch, added, ALOUD);
	bool must_redo = false;
	struct error err;

	if (status)
		return added ? launch_retry(launch, status, invocation->sources.items[0].object)
			     : status;
	for (uint32_t i = 0; i < invocation->sources.count; i++) {
		const char *path = invocation->sources.items[i].object;

		/* The link takes an LTO object's types from the DWARF that it makes of it. */
		if (!invocation->sources.items[i].is_c ||
		    !launch_check_written(launch, path, &stamps[i]))
			continue;
		if (!object_examine(path).lacks_code && !types_convert(launch, path, added, &err))
			launch_complain(launch, path, &err);
		const struct object_facts facts = object_examine(path);

		must_redo |= added && launch->options.debug != DEBUG_KEEP &&
			     (facts.has_dwarf || !facts.is_elf);
	}
	return must_redo && !launch->has_failed ? launch_run(launch, NULL, SILENTLY) : 0;
}

/* What the first of two runs gave for one source. */
struct extract {
	struct buffer object; /* with CTF in place of its DWARF */
	struct error err;
	bool has_failed;
};

/*
 * `option` keeps every static. For Clang, what needs LTO must go with it, and a precompiled header
 * must serve although it was made with other options.
 */
static bool compile_without_lto(struct launch *launch, enum vendor vendor, const char *option)
{
	const char *macro = launch->invocation.traits & OPTIMISES ? "-D__OPTIMIZE__" : "-w";
	const char *for_clang = vendor == VENDOR_CLANG ? "-fno-sanitize=cfi" : NULL;

	return launch_run(launch,
			  ADDING(FOR_TYPES, "-fno-lto", option, macro, for_clang,
				 "-fno-whole-program-vtables", "-Xclang", "-fno-validate-pch"),
			  SILENTLY) == 0;
}

/* In place of LTO, a compilation that does not optimise is quick, but some sources need it. */
static bool compile_for_types(struct launch *launch, enum vendor vendor)
{
	if (!(launch->invocation.traits & USES_LTO))
		return launch_run(launch, ADDING(FOR_TYPES), SILENTLY) == 0;
	return compile_without_lto(launch, vendor, "-O0") ||
	       (!launch->invocation.pipe && compile_without_lto(launch, vendor, "-fno-inline"));
}

static bool embed_types(const char *path, struct bytes object, struct error *err)
{
	SCOPED struct buffer whole = {0};
	struct file file;

	if (!file_open(&file, path, err))
		return false;
	buffer_append(&whole, file.bytes.data, file.bytes.size);
	embed_object(&whole, object);
	const bool ok = output_save(path, buffer_bytes(&whole), &file, err);

	file_close(&file);
	return ok;
}

static bool insert_types(struct launch *launch, const char *path, struct extract *extract)
{
	const struct bytes object = buffer_bytes(&extract->object);
	struct error *err = &extract->err;

	if (!object.size)
		return true;
	if (object_examine(path).lacks_code)
		return embed_types(path, object, err);
	if (!scratch_open(launch->scratch, err))
		return false;
	const char *copy = scratch_path(launch->scratch, "types.o");

	return output_save(copy, object, NULL, err) &&
	       types_merge(
		       launch,
		       (struct link_request){
			       .inputs = &copy, .input_count = 1, .output = path, .is_whole = true},
		       true, err);
}

static int compile_twice(struct launch *launch, enum vendor vendor)
{
	const struct invocation *invocation = &launch->invocation;
	const uint32_t count = invocation->sources.count;
	const struct source_file *sources = invocation->sources.items;
	SCOPED struct stat *stamps = stamp_objects(invocation);
	SCOPED struct extract *extracts = NEW(struct extract, count);
	const bool has_types = compile_for_types(launch, vendor);

	for (uint32_t i = 0; i < count; i++) {
		const bool is_new = file_is_newer(sources[i].object, &stamps[i]);

		error_format(&extracts[i].err, "%s: cannot be compiled with -g", sources[i].object);
		extracts[i].has_failed =
			sources[i].is_c && (!has_types || !is_new ||
					    !types_extract(launch, sources[i].object,
							   &extracts[i].object, &extracts[i].err));
		/* If the second run fails, this must not pass for its result. */
		if (is_new)
			unlink(sources[i].object);
	}
	const int status = launch_run(launch, NULL, ALOUD);

	for (uint32_t i = 0; i < count; i++) {
		if (!status && (extracts[i].has_failed ||
				!insert_types(launch, sources[i].object, &extracts[i])))
			launch_complain(launch, sources[i].object, &extracts[i].err);
		buffer_free(&extracts[i].object);
	}
	return status;
}

int compile(struct launch *launch)
{
	const struct invocation *invocation = &launch->invocation;
	const enum vendor vendor =
		invocation->traits & FULL_DEBUG ? VENDOR_OTHER : identify_compiler(launch);
	const char *const *added =
		invocation->traits & FULL_DEBUG ? NULL : debug_options(launch, vendor);
	const uint32_t resisting = RESISTS_G | (vendor == VENDOR_CLANG ? CLANG_RESISTS_G : 0U) |
				   (launch->options.debug == DEBUG_KEEP ? 0U : USES_LTO);
	const bool runs_once = !added || (!(invocation->traits & resisting) &&
					  invocation->c_sources == invocation->sources.count);

	if (invocation->action == ACTION_COMPILE)
		return runs_once ? compile_once(launch, added) : compile_twice(launch, vendor);
	/* GCC passes over a precompiled header that lacks the -g of the source that includes it. */
	const int status = launch_run(launch, runs_once ? added : NULL, ALOUD);

	return status && added && runs_once && launch_run(launch, NULL, SILENTLY) == 0 ? 0 : status;
}
