/* Static libraries, whose members are converted as strip would change them: all, or none. */
#include "common/base/hash.h"
#include "lib/convert/job.h"
#include "writer/writer.h"

/* The library that was asked for, or one whose members a thin library names. */
struct archive {
	struct file file;
	struct ar ar;
	struct ar_change *changes; /* by member */
};

/* A member that is code. */
struct object {
	struct file file;	  /* closed for a file of its own, which a thin library names */
	struct ar_change *change; /* in the library that holds its bytes, or NULL */
};

struct library {
	const struct convert_request *request;
	VEC(struct archive *) archives; /* that which was asked for, and then the inner ones */
	struct map by_path;		/* a hash, to an index in `archives` */
	VEC(struct object) objects;
	VEC(struct source) sources; /* the same, for the jobs */
};

/* Takes `file`. */
static bool add_archive(struct library *library, struct file file, struct error *err)
{
	struct archive *archive = NEW(struct archive, 1);

	vec_push(&library->archives, archive);
	archive->file = file;
	const bool ok = is_ar(file.bytes) ? ar_read(&archive->ar, file.bytes, err)
					  : error_set(err, "is not a static library");

	archive->changes = NEW(struct ar_change, archive->ar.members.count);
	return ok || error_wrap(err, "%s", file.path);
}

/* NULL on failure. */
static struct archive *open_inner(struct library *library, const char *path, struct error *err)
{
	uint32_t *index = map_at(&library->by_path, hash_bytes(path, strlen(path)));
	struct file file;

	if (*index && strcmp(library->archives.items[*index]->file.path, path) == 0)
		return library->archives.items[*index];
	*index = library->archives.count;
	return file_open(&file, path, err) && add_archive(library, file, err)
		       ? *vec_last(&library->archives)
		       : NULL;
}

static void add_member(struct library *library, struct archive *archive,
		       const struct ar_member *member)
{
	if (!is_elf(member->bytes) && !is_llvm_bitcode(member->bytes))
		return;
	char *name = text_format("%s(%s)", archive->file.path, member->name);

	vec_push(&library->sources, {.path = name});
	vec_push(&library->objects, {file_borrow(name, member->bytes),
				     &archive->changes[member - archive->ar.members.items]});
}

/* A thin library holds only the paths of its members, which may lie in other libraries. */
static bool add_thin_member(struct library *library, const struct ar_member *member,
			    struct ar_change *listed, struct error *err)
{
	const char *thin_path = library->archives.items[0]->file.path;
	SCOPED char *path = path_beside(thin_path, member->name);

	if (!member->inner_offset) {
		vec_push(&library->sources, {.path = text_format("%s", path)});
		vec_push(&library->objects, {0});
		return true;
	}
	struct archive *inner = open_inner(library, path, err);
	const struct ar_member *referenced =
		inner ? ar_member_at(&inner->ar, member->inner_offset) : NULL;

	if (!inner)
		return error_wrap(err, "%s", thin_path);
	if (!referenced || inner->ar.is_thin)
		return error_set(
			err, "%s: %s has changed since it was added; make the thin library again",
			thin_path, path);
	listed->inner = &inner->changes[referenced - inner->ar.members.items];
	if (!listed->inner->is_listed)
		add_member(library, inner, referenced);
	listed->inner->is_listed = true;
	return true;
}

static bool list_objects(struct library *library, struct error *err)
{
	struct archive *outer = library->archives.items[0];

	for (uint32_t i = 0; i < outer->ar.members.count; i++) {
		const struct ar_member *member = &outer->ar.members.items[i];

		if (!outer->ar.is_thin)
			add_member(library, outer, member);
		else if (!add_thin_member(library, member, &outer->changes[i], err))
			return false;
	}
	for (uint32_t i = 0; i < library->objects.count; i++)
		if (library->objects.items[i].change)
			library->sources.items[i].opened = &library->objects.items[i].file;
	return true;
}

static bool convert_member(void *context, uint32_t index, uint32_t worker, struct error *err)
{
	const struct library *library = context;
	const struct source *source = &library->sources.items[index];
	struct ar_change *change = library->objects.items[index].change;
	const struct job_request job = {.convert = library->request,
					.sources = source,
					.source_count = 1,
					.is_member = true,
					.output = source->path,
					.into = change ? &change->content : NULL,
					.team = team_of_one(0)};

	(void)worker;
	return job_run(&job, err);
}

/* The inner ones come first, since the thin one must learn where their members have moved to. */
static bool rewrite_archives(const struct library *library, const char *output, struct error *err)
{
	for (uint32_t i = library->archives.count; i-- > 0;) {
		const struct archive *archive = library->archives.items[i];

		if (!ar_rewrite(&archive->file, &archive->ar, archive->changes,
				i ? archive->file.path : output, err))
			return false;
	}
	return true;
}

static bool convert_members(struct library *library, const char *output, struct team team,
			    struct error *err)
{
	const struct convert_request *request = library->request;
	const struct archive *outer = library->archives.items[0];
	const char *path = outer->file.path;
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
	if (outer->ar.is_thin && !file_has_path(&outer->file, output))
		return error_set(
			err, "%s: is a thin library, whose members can be converted only in place",
			path);
	return parallel_for(team, library->sources.count, convert_member, library, err) &&
	       rewrite_archives(library, output, err);
}

static void archive_free(struct archive *archive)
{
	for (uint32_t i = 0; i < archive->ar.members.count; i++)
		buffer_free(&archive->changes[i].content);
	free(archive->changes);
	ar_free(&archive->ar);
	file_close(&archive->file);
	free(archive);
}

bool convert_library(const struct convert_request *request, struct file *file, const char *output,
		     struct team team, struct error *err)
{
	struct library library = {.request = request};
	const bool ok = add_archive(&library, *file, err) && list_objects(&library, err) &&
			convert_members(&library, output, team, err);

	*file = (struct file){0};
	EACH (object, &library.objects)
		file_close(&object->file);
	EACH (source, &library.sources)
		free((char *)source->path);
	EACH (archive, &library.archives)
		archive_free(*archive);
	vec_free(&library.archives);
	vec_free(&library.objects);
	vec_free(&library.sources);
	map_free(&library.by_path);
	return ok;
}
