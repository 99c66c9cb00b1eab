/* Static libraries, whose members are converted as strip would change them: all, or none. */
#include "lib/convert/job.h"
#include "writer/elf/ar_rewrite.h"

struct library {
	const struct convert_request *request;
	const struct file *file;
	struct ar ar;
	VEC(struct source) sources; /* the members that are code */
	index_list members;	    /* which member each source is */
	struct file *files;	    /* by member */
	struct buffer *converted;   /* the same */
};

/* A thin library holds only the paths of its members. */
static void list_sources(struct library *library)
{
	for (uint32_t i = 0; i < library->ar.members.count; i++) {
		const struct ar_member *member = &library->ar.members.items[i];
		const char *path = library->file->path;

		if (!library->ar.is_thin && !is_elf(member->bytes) &&
		    !is_llvm_bitcode(member->bytes))
			continue;
		char *name = library->ar.is_thin ? path_beside(path, member->name)
						 : text_format("%s(%s)", path, member->name);

		if (!library->ar.is_thin)
			library->files[i] = file_borrow(name, member->bytes);
		vec_push(&library->members, i);
		vec_push(&library->sources,
			 {.path = name, .opened = library->ar.is_thin ? NULL : &library->files[i]});
	}
}

static bool convert_member(void *context, uint32_t index, uint32_t worker, struct error *err)
{
	const struct library *library = context;
	const struct source *source = &library->sources.items[index];
	const struct job_request job = {
		.convert = library->request,
		.sources = source,
		.source_count = 1,
		.output = source->path,
		.into = library->ar.is_thin ? NULL
					    : &library->converted[library->members.items[index]],
		.team = team_of_one(0)};

	(void)worker;
	return job_run(&job, err);
}

static bool convert_members(struct library *library, const char *output, struct team team,
			    struct error *err)
{
	const struct convert_request *request = library->request;
	const char *path = library->file->path;
	const struct job_request joint = {.convert = request,
					  .sources = library->sources.items,
					  .source_count = library->sources.count,
					  .is_joint = true,
					  .output = output,
					  .team = team};

	if (request->input.debug_file)
		return error_set(err, "%s: is a static library, and so has no one debug file",
				 path);
	if (request->is_raw)
		return library->sources.count ? job_run(&joint, err)
					      : error_set(err, "%s: it holds no object", path);
	if (library->ar.is_thin && !file_has_path(library->file, output))
		return error_set(
			err, "%s: is a thin library, whose members can be converted only in place",
			path);
	return parallel_for(team, library->sources.count, convert_member, library, err) &&
	       ar_rewrite(library->file, &library->ar, library->converted, output, err);
}

bool convert_library(const struct convert_request *request, const struct file *file,
		     const char *output, struct team team, struct error *err)
{
	struct library library = {.request = request, .file = file};
	bool ok = ar_read(&library.ar, file->bytes, err) || error_wrap(err, "%s", file->path);
	const uint32_t count = library.ar.members.count;

	library.files = NEW(struct file, count);
	library.converted = NEW(struct buffer, count);
	list_sources(&library);
	ok = ok && convert_members(&library, output, team, err);
	for (uint32_t i = 0; i < count; i++) {
		file_close(&library.files[i]);
		buffer_free(&library.converted[i]);
	}
	EACH (source, &library.sources)
		free((char *)source->path);
	free(library.files);
	free(library.converted);
	vec_free(&library.sources);
	vec_free(&library.members);
	ar_free(&library.ar);
	return ok;
}
