#include "tools/convert_batch.h"

#include <stdatomic.h>

#include "lib/tree.h"
#include "reader/reader.h"

enum outcome {
	OUTCOME_CONVERTED,
	OUTCOME_KEPT,
	OUTCOME_NO_C,
	OUTCOME_NO_DWARF,
	OUTCOME_FAILED,
	OUTCOME_COUNT
};

struct batch {
	const struct convert_request *request;
	const char *output;
	const struct progress *progress;
	VEC(const char *) paths;
	VEC(struct found {
		const struct tree *tree;
		const struct tree_file *file;
	}) found;
	struct map places; /* the address of a path to 1 + its index among those */
	linked_files files;
	struct team team_each;
	_Atomic uint32_t counts[OUTCOME_COUNT];
};

/* A client that also notes whether types were written. */
struct watcher {
	struct client client;
	const struct client *real;
	atomic_bool has_written;
};

static void note_finish(const void *context, struct run *run)
{
	struct watcher *watcher = (struct watcher *)run->client;

	if (run->stats.bytes_out)
		watcher->has_written = true;
	watcher->real->finish(context, run);
}

static bool has_types(const char *path)
{
	const struct file_source source = source_of_path(path);
	struct opened_file file;
	struct error ignored;
	const bool found = reader_identify(&file, &source, &(struct open_request){.unpacks = true},
					   &ignored) &&
			   file.bytes.size;

	reader_close(&file);
	return found;
}

/* A package may well hold something that was built elsewhere, so that is no failure by itself. */
static enum outcome convert_found(const struct batch *batch, const struct linked_file *file,
				  struct found found, struct error *err)
{
	struct convert_request request = *batch->request;
	struct watcher watcher = {*request.client, request.client, false};
	const char *path = found.file->path;
	const bool has_dwarf = found.file->has_dwarf || found.file->debug_file;

	watcher.client.finish = note_finish;
	request.client = &watcher.client;
	request.input.folders = tree_debug_folders(found.tree, found.file, request.input.folders);
	request.allow_missing_dwarf |= found.file->kind != TREE_STATIC_LIBRARY && !has_dwarf;
	if (!found.file->is_packed && !convert_in_place(&request, file, batch->team_each, err) &&
	    err->code != ERROR_NO_DWARF)
		return OUTCOME_FAILED;
	if (watcher.has_written || found.file->has_dwarf)
		return watcher.has_written ? OUTCOME_CONVERTED : OUTCOME_NO_C;
	if (has_types(path))
		return OUTCOME_KEPT;
	report("%s: %s%s", path, watcher.client.is_strict ? "" : "warning: ",
	       found.file->is_packed ? "it is compressed, so it gets no types"
				     : "it has no DWARF of C, so it gets no types");
	return OUTCOME_NO_DWARF;
}

static void convert_one(void *context, uint32_t index, uint32_t worker)
{
	struct batch *batch = context;
	const struct linked_file *file = &batch->files.items[index];
	const uint32_t place = map_get(&batch->places, (uintptr_t)*file->names.items);
	enum outcome outcome = OUTCOME_FAILED;
	struct error err;

	(void)worker;
	progress_tell(batch->progress, PROGRESS_ADVANCE, 1);
	if (place)
		outcome = convert_found(batch, file, batch->found.items[place - 1], &err);
	else if (batch->output ? convert_path(batch->request, *file->names.items, batch->output,
					      batch->team_each, &err)
			       : convert_in_place(batch->request, file, batch->team_each, &err))
		outcome = OUTCOME_CONVERTED;
	if (outcome == OUTCOME_FAILED)
		report_error(&err);
	batch->counts[outcome]++;
}

static void add_folder(struct batch *batch, struct tree *tree, const char *folder)
{
	struct strings strings;
	struct error err;

	strings_init(&strings);
	if (!tree_read(tree, folder, &strings, &standard_error, &err)) {
		report_error(&err);
		tree->fault_count++;
	}
	if (!tree->files.count && !tree->fault_count) {
		const bool is_strict = batch->request->client->is_strict;

		report("%s: %sis a directory with no program, library or module in it", folder,
		       is_strict ? "" : "warning: ");
		tree->fault_count += is_strict;
	}
	batch->counts[OUTCOME_FAILED] += tree->fault_count;
	EACH (file, &tree->files) {
		if (file->kind == TREE_DEBUG_FILE)
			continue;
		vec_push(&batch->paths, file->path);
		vec_push(&batch->found, {tree, file});
		*map_at(&batch->places, (uintptr_t)file->path) = batch->found.count;
	}
	strings_free(&strings);
}

bool convert_operands(const struct convert_request *request, const struct arguments *arguments,
		      const struct output_options *output, const struct progress *progress)
{
	const struct team team = {0, output->threads};
	SCOPED struct tree *trees = NEW(struct tree, arguments->operands.count);
	struct batch batch = {.request = request, .output = output->output, .progress = progress};
	uint32_t tree_count = 0;

	EACH (path, &arguments->operands)
		if (path_is_directory(*path))
			add_folder(&batch, &trees[tree_count++], *path);
		else
			vec_push(&batch.paths, *path);
	batch.files = hard_links_group(batch.paths.items, batch.paths.count);
	batch.team_each.size = MAX(team.size / MAX(batch.files.count, 1U), 1U);
	progress_tell(progress, PROGRESS_EXPECT, batch.files.count);
	parallel_each(team, batch.files.count, convert_one, &batch);
	progress_tell(progress, PROGRESS_FINISH, 0);
	if (tree_count)
		printf("%u converted, %u had types already, %u without C, %u without DWARF, %u "
		       "failed\n",
		       batch.counts[OUTCOME_CONVERTED], batch.counts[OUTCOME_KEPT],
		       batch.counts[OUTCOME_NO_C], batch.counts[OUTCOME_NO_DWARF],
		       batch.counts[OUTCOME_FAILED]);
	hard_links_free(&batch.files);
	vec_free(&batch.paths);
	vec_free(&batch.found);
	map_free(&batch.places);
	for (uint32_t i = 0; i < tree_count; i++)
		tree_free(&trees[i]);
	return (!tree_count || flush_output()) && !batch.counts[OUTCOME_FAILED] &&
	       !(output->strict && batch.counts[OUTCOME_NO_DWARF]);
}
