#include "tools/ctfcc/compile.h"

#include "tools/ctfcc/object.h"
#include "tools/ctfcc/types.h"
#include "writer/file/output_file.h"

static struct stat *stamp_objects(const struct invocation *invocation)
{
	struct stat *stamps = NEW(struct stat, invocation->sources.count);

	for (uint32_t i = 0; i < invocation->sources.count; i++)
		stamps[i] = file_stamp(invocation->sources.items[i].object);
	return stamps;
}

static bool convert_object(const struct launch *launch, const char *path, bool added_g,
			   struct error *err)
{
	const struct object_facts facts = object_examine_path(path);

	if (facts.is_lto)
		return !added_g || object_mark(path, err);
	return types_convert(launch, (struct product){path, FOR_MERGING, added_g}, err);
}

/* After a failure, or where the source was not C after all. */
static bool keeps_our_dwarf(const struct launch *launch, const char *path)
{
	const struct object_facts facts = object_examine_path(path);

	if (facts.is_lto || launch->options.debug == DEBUG_KEEP)
		return false;
	return facts.has_dwarf || (!facts.is_elf && path_is_file(path));
}

static int compile_once(struct launch *launch, bool adds_g)
{
	const struct invocation *invocation = &launch->invocation;
	SCOPED struct stat *stamps = stamp_objects(invocation);
	const int status = launch_run(launch, adds_g ? ADDING("-g") : NULL, NULL, ALOUD);
	bool must_redo = false;
	struct error err;

	if (status)
		return adds_g ? launch_retry(launch, status, invocation->sources.items[0].object)
			      : status;
	for (uint32_t i = 0; i < invocation->sources.count; i++) {
		const struct source_file *source = &invocation->sources.items[i];

		if (!source->is_c || !file_is_newer(source->object, &stamps[i]))
			continue;
		if (!convert_object(launch, source->object, adds_g, &err))
			launch_complain(launch, source->object, &err);
		must_redo |= adds_g && keeps_our_dwarf(launch, source->object);
	}
	return must_redo && !launch->has_failed ? launch_run(launch, NULL, NULL, SILENTLY) : 0;
}

/* What the first of two runs gave for one source. */
struct extract {
	struct buffer copy;
	struct error err;
	bool has_failed;
};

static bool extract_types(const struct launch *launch, const char *path, struct extract *extract)
{
	struct file file;

	if (object_examine_path(path).is_lto)
		return error_set(&extract->err, "%s: an LTO object with these options needs -g",
				 path);
	return file_open(&file, path, &extract->err) &&
	       types_extract(launch, &file, &extract->copy, &extract->err);
}

static bool insert_types(struct launch *launch, const char *path, struct extract *extract)
{
	struct error *err = &extract->err;

	if (!extract->copy.size)
		return true;
	if (!scratch_open(&launch->scratch, err))
		return false;
	const char *copy = scratch_path(&launch->scratch, "types.o");

	return output_save(copy, buffer_bytes(&extract->copy), NULL, err) &&
	       types_merge(launch, (struct product){path, FOR_MERGING, false}, &copy, 1, err);
}

/* First for the types, and then as typed, so that each file left is what the build asked for. */
static int compile_twice(struct launch *launch)
{
	const struct invocation *invocation = &launch->invocation;
	const uint32_t count = invocation->sources.count;
	const struct source_file *sources = invocation->sources.items;
	SCOPED struct stat *stamps = stamp_objects(invocation);
	SCOPED struct extract *extracts = NEW(struct extract, count);
	const bool has_types = launch_run(launch, ADDING(FOR_TYPES), NULL, SILENTLY) == 0;

	for (uint32_t i = 0; i < count; i++) {
		error_format(&extracts[i].err, "%s: cannot be compiled with -g", sources[i].object);
		extracts[i].has_failed =
			sources[i].is_c &&
			(!has_types || (file_is_newer(sources[i].object, &stamps[i]) &&
					!extract_types(launch, sources[i].object, &extracts[i])));
	}
	const int status = launch_run(launch, NULL, NULL, ALOUD);

	for (uint32_t i = 0; i < count; i++) {
		if (!status && (extracts[i].has_failed ||
				!insert_types(launch, sources[i].object, &extracts[i])))
			launch_complain(launch, sources[i].object, &extracts[i].err);
		buffer_free(&extracts[i].copy);
	}
	return status;
}

int compile_objects(struct launch *launch)
{
	const struct invocation *invocation = &launch->invocation;

	if (invocation->debug == REQUEST_FULL)
		return compile_once(launch, false);
	if (invocation->debug == REQUEST_NONE && invocation->c_sources == invocation->sources.count)
		return compile_once(launch, true);
	return compile_twice(launch);
}

int compile_header(struct launch *launch)
{
	const bool adds_g = launch->invocation.debug == REQUEST_NONE;
	const int status = launch_run(launch, adds_g ? ADDING("-g") : NULL, NULL, ALOUD);

	return status && adds_g && launch_run(launch, NULL, NULL, SILENTLY) == 0 ? 0 : status;
}
