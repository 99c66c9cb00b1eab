/* ctfconvert: DWARF -> units -> merger -> writer. */
#include "lib/convert/builtin_ranges.h"
#include "lib/convert/modules.h"
#include "lib/convert/verdict.h"
#include "merge/merger.h"
#include "tools/cli/stats.h"
#include "writer/writer.h"

/* The making of one output. */
struct job {
	const struct convert_options *options;
	struct team team;
	const char *output;
	struct strings strings;
	struct losses losses;
	struct settings settings;
	struct stats stats;
	struct progress progress;
	struct input first; /* the only input, or the kernel */
	struct image *images;
	uint32_t image_count;
	const struct module *modules; /* one for each image, with --kernel */
	struct converter *converter;
	struct merger *merger;
	_Atomic uint64_t dwarf_size;
	_Atomic uint32_t other_units;
};

struct image_sink {
	struct merger *merger;
	uint32_t image;
};

static bool merge_unit(void *context, struct unit *unit, uint32_t worker, struct error *err)
{
	const struct image_sink *sink = context;

	return merger_add(sink->merger, sink->image, unit, worker, err);
}

static enum verdict read_image(struct job *job, const struct input *input, uint32_t image,
			       struct team team, struct error *err)
{
	struct image_sink sink = {job->merger, image};
	struct conversion_summary converted = {0};
	const struct conversion conversion = {.input = input,
					      .symtab = &job->images[image].symtab,
					      .folders = &job->options->input.folders,
					      .pointer_size = job->settings.target.pointer_size,
					      .needs_char_sign =
						      job->settings.target.format->has_sun_spelling,
					      .team = team,
					      .sink = {merge_unit, &sink},
					      .progress = job->modules ? NULL : &job->progress};
	const struct evidence evidence = {job->options, &job->settings,	   &job->strings,
					  input,	conversion.symtab, &converted};
	enum verdict verdict = VERDICT_FAIL;

	if (input->kind != INPUT_DWARF ||
	    convert_file(job->converter, &conversion, &converted, err))
		verdict = judge_input(&evidence, err);
	job->dwarf_size += converted.dwarf_size;
	job->other_units += converted.other_units;
	map_free(&converted.sources);
	return verdict;
}

static bool check_module(const struct job *job, const struct input *input, struct error *err)
{
	const struct elf *kernel = &job->first.elf;

	if (file_has_path(&input->file, job->output))
		return error_set(err, "%s: is an input, which --kernel would overwrite",
				 job->output);
	if (input->elf.header.e_machine != kernel->header.e_machine ||
	    input->elf.is_64 != kernel->is_64)
		return error_set(err, "%s: is for another machine than %s", input->file.path,
				 job->first.file.path);
	return true;
}

static bool read_module(void *context, uint32_t index, uint32_t worker, struct error *err)
{
	struct job *job = context;
	const uint32_t image = index + 1;
	struct input input;
	const bool ok = input_open(&input, job->modules[image].path, &job->options->input,
				   &job->strings, &job->images[image].symtab, err) &&
			check_module(job, &input, err) &&
			read_image(job, &input, image, team_of_one(worker), err) != VERDICT_FAIL;

	input_close(&input);
	progress_advance(&job->progress, job->modules[image].size);
	return ok;
}

/* The first input has many units for the team to share; a module is one worker's. */
static enum verdict read_inputs(struct job *job, struct error *err)
{
	const struct merge_request request = {.settings = &job->settings,
					      .strings = &job->strings,
					      .losses = &job->losses,
					      .images = job->images,
					      .image_count = job->image_count,
					      .team = job->team};

	job->merger = merger_new(&request);
	job->converter =
		converter_new(&job->strings, &job->losses, job->team, job->options->use_libdwarf);
	for (uint32_t i = 0; job->modules && i < job->image_count; i++) {
		job->images[i].child = string_intern(&job->strings, job->modules[i].name);
		progress_expect(&job->progress, i ? job->modules[i].size : 0);
	}
	enum verdict verdict = read_image(job, &job->first, 0, job->team, err);

	if (verdict != VERDICT_FAIL &&
	    !parallel_for(job->team, job->image_count - 1, read_module, job, err))
		verdict = VERDICT_FAIL;
	converter_free(job->converter);
	progress_finish(&job->progress);
	stats_lap(&job->stats, STAGE_READ);
	return verdict;
}

static bool write_output(struct job *job, const struct family *family, struct error *err)
{
	const struct output_options *options = &job->options->output;
	const char *input_path = job->first.file.path;
	const struct write_request request = {.settings = &job->settings,
					      .strings = &job->strings,
					      .losses = &job->losses,
					      .ledger = &job->stats.merged.ledger,
					      .team = job->team,
					      .file = &job->first.file,
					      .elf = job->modules ? NULL : &job->first.elf};
	struct buffer ctf;

	/* One compiled object's dictionary will only be merged. */
	job->settings.no_compress |=
		job->first.elf.header.e_type == ET_REL && job->stats.merged.units <= 1;
	bool ok = writer_encode(&request, family, &ctf, err) || error_wrap(err, "%s", input_path);

	stats_lap(&job->stats, STAGE_ENCODE);
	ok = ok &&
	     losses_report(&job->losses, input_path, options->verbose, options->strict, err) &&
	     writer_save(&request, buffer_bytes(&ctf), job->output, err);
	stats_lap(&job->stats, STAGE_WRITE);
	job->stats.bytes_out = ctf.size;
	buffer_free(&ctf);
	return ok;
}

static bool read_builtins(struct job *job, struct error *err)
{
	const struct arguments *arguments = &job->options->arguments;
	const struct input *kernel = &job->first;
	const char *given = job->options->builtin_ranges;
	SCOPED char *found =
		given ? NULL
		      : builtin_ranges_find(kernel->file.path, arguments->operands.items,
					    arguments->operands.count);

	return (!given && !found) ||
	       builtin_ranges_read(&job->images[0].builtins, given ? given : found,
				   kernel->separate.file.path ? &kernel->separate.elf
							      : &kernel->elf,
				   &job->strings, err);
}

static bool convert(struct job *job, const char *path, struct error *err)
{
	struct family family = {0};

	if (!input_open(&job->first, path, &job->options->input, &job->strings,
			&job->images[0].symtab, err))
		return false;
	if (!output_options_settle(&job->options->output,
				   input_target(&job->first, job->options->output.settings.raw),
				   &job->settings, err))
		return error_wrap(err, "%s", path);
	if (job->settings.raw && file_has_path(&job->first.file, job->output))
		return error_set(err, "%s: is the input, which bare CTF would overwrite",
				 job->output);
	if (job->first.separate.file.path && file_has_path(&job->first.separate.file, job->output))
		return error_set(err, "%s: is the debug file, which must not change", job->output);
	if (job->modules && !read_builtins(job, err))
		return false;
	stats_lap(&job->stats, STAGE_OPEN);
	const enum verdict verdict = read_inputs(job, err);
	bool ok = verdict != VERDICT_FAIL &&
		  (merger_finish(job->merger, &family, &job->stats.merged, err) ||
		   error_wrap(err, "%s", path));

	merger_free(job->merger);
	stats_lap(&job->stats, STAGE_MERGE);
	if (ok && verdict == VERDICT_LEAVE_ALONE && !job->settings.raw)
		ok = writer_copy(&job->first.file, job->output, err);
	else if (ok)
		ok = write_output(job, &family, err);
	job->stats.bytes_in = job->dwarf_size;
	job->stats.other_units = job->other_units;
	if (ok && job->options->output.stats)
		stats_print(&job->stats, job->output, &family);
	family_free(&family);
	return ok;
}

/* `modules` is NULL, or lists `path` first. */
static bool run_job(const struct convert_options *options, const char *path,
		    const module_list *modules, struct team team, struct error *err)
{
	struct job job = {.options = options,
			  .team = team,
			  .output = options->output.output ? options->output.output : path,
			  .image_count = modules ? modules->count : 1,
			  .modules = modules ? modules->items : NULL};

	stats_start(&job.stats);
	if (modules || options->arguments.operands.count == 1)
		progress_start(&job.progress, "reading DWARF");
	strings_init(&job.strings);
	losses_init(&job.losses, &job.strings);
	job.images = NEW(struct image, job.image_count);
	const bool ok = convert(&job, path, err);

	input_close(&job.first);
	for (uint32_t i = 0; i < job.image_count; i++)
		symtab_free(&job.images[i].symtab);
	vec_free(&job.images[0].builtins);
	free(job.images);
	merge_summary_free(&job.stats.merged);
	losses_free(&job.losses);
	strings_free(&job.strings);
	return ok;
}

struct batch {
	const struct convert_options *options;
	struct progress progress;
	uint32_t threads_each;
};

static bool run_batch_job(void *context, uint32_t index, uint32_t worker, struct error *err)
{
	struct batch *batch = context;

	(void)worker;
	progress_advance(&batch->progress, 1);
	return run_job(batch->options, batch->options->arguments.operands.items[index], NULL,
		       (struct team){0, batch->threads_each}, err);
}

static bool run(const struct convert_options *options, struct error *err)
{
	const struct team team = {0, options->output.threads};
	const uint32_t count = options->arguments.operands.count;
	struct batch batch = {.options = options, .threads_each = MAX(team.size / count, 1U)};
	module_list modules;
	bool ok;

	if (options->output.settings.kernel) {
		ok = modules_find(&modules, options->arguments.operands.items, count, err) &&
		     run_job(options, modules.items[0].path, &modules, team, err);
		modules_free(&modules);
		return ok;
	}
	progress_start(&batch.progress, "converting");
	progress_expect(&batch.progress, count);
	ok = parallel_for(team, count, run_batch_job, &batch, err);
	progress_finish(&batch.progress);
	return ok;
}

int main(int argc, char **argv)
{
	struct convert_options options;
	enum exit_status status;
	struct error err;

	process_init("ctfconvert", EXIT_FAILED);
	if (convert_options_parse(&options, argc, argv, &status) && !run(&options, &err)) {
		report("%s", err.message);
		status = EXIT_FAILED;
	}
	convert_options_free(&options);
	return (int)status;
}
