#include "common/elf/ar.h"
#include "lib/convert/job.h"
#include "lib/kernel/kernel.h"

bool convert_path(const struct convert_request *request, const char *path, const char *output,
		  struct team team, struct error *err)
{
	enum { SMALL_MODULE_SIZE = 8 << 20 };
	struct file file;

	if (!file_open(&file, path, err))
		return false;
	/* Threads would cost it more than they save, and its build runs others beside it. */
	if (request->base && file.bytes.size < SMALL_MODULE_SIZE)
		team = team_of_one(team.first);
	const struct source source = {.path = path, .opened = &file};
	const struct job_request job = {.convert = request,
					.sources = &source,
					.source_count = 1,
					.output = output,
					.team = team};
	const bool ok = is_ar(file.bytes) ? convert_library(request, &file, output, team, err)
					  : job_run(&job, err);

	file_close(&file);
	return ok;
}

bool convert_in_place(const struct convert_request *request, const struct linked_file *file,
		      struct team team, struct error *err)
{
	const char *path = file->names.items[0];

	return convert_path(request, path, path, team, err) && hard_links_restore(file, err);
}

static void finish_silently(const void *context, struct run *run)
{
	(void)context;
	(void)run;
}

bool convert_for_merging(const struct client *client, const struct settings *settings,
			 struct file *file, uint32_t threads, struct buffer *copy,
			 struct error *err)
{
	SCOPED char *name = text_format("%s", file->path);
	struct client inner = *client;
	const struct convert_request request = {.client = &inner,
						.input.folders.root = SYSTEM_DEBUG_ROOT,
						.ignore_non_c = true,
						.allow_missing_dwarf = true,
						.allow_empty = true};
	const struct job_request job = {
		.convert = &request,
		.sources = &(struct source){.path = name, .opened = file},
		.source_count = 1,
		.settings = &(struct settings){.target = settings->target,
					       .no_compress = !settings->compresses_objects,
					       .compresses_objects = settings->compresses_objects,
					       .full_unit_names = settings->full_unit_names,
					       .strip_debug = true,
					       .cut_enums = settings->cut_enums},
		.output = name,
		.into = copy,
		.team = {0, threads}};

	inner.finish = finish_silently;
	inner.progress = NULL;
	return job_run(&job, err);
}

/* DTrace seeks these in the parent alone. Without the first, it can enable no probe. */
static const struct type_name dtrace_types[] = {{SPACE_STRUCT, "task_struct"},
						{SPACE_STRUCT, "mm_struct"},
						{SPACE_STRUCT, "pt_regs"},
						{SPACE_STRUCT, "mutex"},
						{SPACE_ORDINARY, "rwlock_t"},
						{SPACE_ORDINARY, "arch_rwlock_t"},
						{0}};

bool convert_kernel(const struct convert_request *request, const char *const *operands,
		    uint32_t count, const char *builtin_ranges, const char *output,
		    struct team team, struct error *err)
{
	module_list modules;
	bool ok = modules_find(&modules, operands, count, &request->client->warnings, err);
	SCOPED struct source *sources = NEW(struct source, modules.count);
	SCOPED char *found = ok && !builtin_ranges
				     ? builtin_ranges_find(modules.items[0].path, operands, count)
				     : NULL;
	const struct job_request job = {.convert = request,
					.sources = sources,
					.source_count = modules.count,
					.is_joint = true,
					.builtin_ranges = builtin_ranges ? builtin_ranges : found,
					.parent_types = dtrace_types,
					.output = output,
					.team = team};

	for (uint32_t i = 0; i < modules.count; i++)
		sources[i] = (struct source){.path = modules.items[i].path,
					     .child = modules.items[i].name,
					     .size = modules.items[i].size};
	ok = ok && job_run(&job, err);
	modules_free(&modules);
	return ok;
}
