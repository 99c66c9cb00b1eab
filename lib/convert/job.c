#include "lib/convert/job.h"

#include "common/elf/linux.h"
#include "lib/kernel/kernel.h"
#include "lib/merge/base.h"
#include "lib/merge/steps.h"

struct job {
	const struct job_request *request;
	struct run run;
	struct input first;
	struct base base;
	struct image *images; /* one for each source */
	struct converter *converter;
	struct merger *merger;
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

static bool open_source(struct job *job, uint32_t index, struct input *input, struct error *err)
{
	const struct source *source = &job->request->sources[index];
	struct input_options options = job->request->convert->input;

	options.defers_symbols = true;
	*input = (struct input){0};
	if (source->opened) {
		input->file = *source->opened;
		*source->opened = (struct file){0};
	} else if (!file_open(&input->file, source->path, err)) {
		return false;
	}
	if (job->request->convert->is_raw && file_has_path(&input->file, job->run.output))
		return error_set(err, "%s: is %s input, which bare CTF would overwrite",
				 job->run.output, job->request->source_count > 1 ? "an" : "the");
	if (!input_read_headers(input, &options, &job->run.strings, &job->images[index].symtab,
				err))
		return false;
	const struct elf_section *per_cpu = elf_section_named(&input->elf, LINUX_PER_CPU_SECTION);

	if (per_cpu) {
		job->images[index].per_cpu_start = per_cpu->base + per_cpu->header.sh_addr;
		job->images[index].per_cpu_size = per_cpu->header.sh_size;
	}
	if (input->separate.file.path && file_has_path(&input->separate.file, job->run.output))
		return error_set(err, "%s: is the debug file, which must not change",
				 job->run.output);
	if (input->elf.header.e_machine != job->first.elf.header.e_machine ||
	    input->elf.is_64 != job->first.elf.is_64)
		return error_set(err, "%s: is for another machine than %s", input->file.path,
				 job->first.file.path);
	return true;
}

/* Those that the compiler wrote for each object, and the linker put in a row. */
static bool read_compiler_types(struct job *job, const struct input *input, struct team team,
				struct error *err)
{
	const char *path = input->file.path;
	struct inputs inputs = {.opening = {.strings = &job->run.strings,
					    .preferred = job->run.settings.target.format},
				.team = team};
	const bool ok = inputs_survey(&inputs, &path, 1, err) &&
			inputs_load(&inputs, &job->run, job->merger, NULL, err);

	inputs_free(&inputs);
	return ok;
}

static enum verdict read_image(struct job *job, const struct input *input, uint32_t image,
			       struct team team, struct error *err)
{
	const struct convert_request *request = job->request->convert;
	struct image_sink sink = {job->merger, image};
	struct conversion_summary converted = {0};
	const struct conversion conversion = {
		.input = input,
		.symtab = &job->images[image].symtab,
		.folders = &request->input.folders,
		.pointer_size = job->run.settings.target.pointer_size,
		.format = job->run.settings.target.format,
		.keeps = settings_keeps(&job->run.settings),
		.team = team,
		.sink = {merge_unit, &sink, true},
		.is_module = image > 0,
		.progress = job->request->is_joint ? NULL : request->client->progress};
	const struct evidence evidence = {request, &job->run, input, conversion.symtab, &converted};
	enum verdict verdict = VERDICT_FAIL;

	const struct elf_section *stored =
		elf_section_named(&input->elf, conversion.format->section);
	const bool ok = input->kind != INPUT_DWARF ||
			convert_file(job->converter, &conversion, &converted, err);

	if (ok && request->takes_compiler_types && !converted.c_units && stored &&
	    stored->bytes.size)
		verdict = read_compiler_types(job, input, team, err) ? VERDICT_WRITE : VERDICT_FAIL;
	else if (ok)
		verdict = judge_input(&evidence, err);
	job->run.stats.bytes_in += converted.dwarf_size;
	job->run.stats.other_units += converted.other_units;
	map_free(&converted.sources);
	return verdict;
}

static bool read_other_source(void *context, uint32_t index, uint32_t worker, struct error *err)
{
	struct job *job = context;
	const uint32_t image = index + 1;
	struct input input;
	const bool ok = open_source(job, image, &input, err) &&
			read_image(job, &input, image, team_of_one(worker), err) != VERDICT_FAIL;

	input_close(&input);
	progress_tell(job->run.client->progress, PROGRESS_ADVANCE,
		      job->request->sources[image].size);
	return ok;
}

static enum verdict read_sources(struct job *job, struct error *err)
{
	const struct job_request *request = job->request;
	struct run *run = &job->run;
	uint64_t size = 0; /* of the modules */

	job->converter = converter_new(&run->strings, &run->losses, run->team,
				       request->convert->use_libdwarf);
	for (uint32_t i = 0; i < request->source_count; i++) {
		if (request->sources[i].child)
			job->images[i].child =
				string_intern(&run->strings, request->sources[i].child);
		size += i ? request->sources[i].size : 0;
	}
	progress_tell(run->client->progress, PROGRESS_EXPECT, size);
	enum verdict verdict = read_image(job, &job->first, 0, run->team, err);

	if (verdict != VERDICT_FAIL &&
	    !parallel_for(converter_team(run->team, size), request->source_count - 1,
			  read_other_source, job, err))
		verdict = VERDICT_FAIL;
	converter_free(job->converter);
	progress_tell(run->client->progress, PROGRESS_FINISH, 0);
	run_lap(run, STAGE_READ);
	return verdict;
}

static enum verdict read_and_merge(struct job *job, struct error *err)
{
	struct run *run = &job->run;
	struct merge_request request = run_merge_request(run);

	request.images = job->images;
	request.image_count = job->request->source_count;
	request.parent_types = job->request->parent_types;
	request.base = base_graph(&job->base);
	job->merger = merger_new(&request);
	enum verdict verdict = read_sources(job, err);

	if (verdict != VERDICT_FAIL && !base_merge(&job->base, run, job->merger, err))
		verdict = VERDICT_FAIL;
	if (verdict != VERDICT_FAIL &&
	    !merger_finish(job->merger, &run->family, &run->merged, err)) {
		error_prepend(err, "%s", job->first.file.path);
		verdict = VERDICT_FAIL;
	}
	merger_free(job->merger);
	run_lap(run, STAGE_MERGE);
	return verdict;
}

static bool write_output(struct job *job, enum verdict verdict, struct error *err)
{
	struct run *run = &job->run;
	struct write_request request = run_write_request(run);

	if (verdict == VERDICT_LEAVE_ALONE && !run->settings.raw) {
		if (!job->request->into && !writer_copy(&job->first.file, run->output, err))
			return false;
		run->client->finish(run->client->context, run);
		return true;
	}
	request.file = &job->first.file;
	request.elf = job->request->is_joint ? NULL : &job->first.elf;
	request.machine = &job->first.elf;
	request.into = job->request->into;
	if (job->request->convert->base)
		base_describe(&job->base, &request);
	/* One compiled object's dictionary will only be merged, unless it ships in a library. */
	run->settings.no_compress |= job->first.elf.header.e_type == ET_REL &&
				     run->merged.units <= 1 && !job->request->is_member &&
				     !run->settings.compresses_objects;
	return run_write(run, &request, job->first.file.path, err);
}

static bool open_base(struct job *job, const char *path, struct error *err)
{
	const struct target *target = &job->run.settings.target;
	const struct target *other = &job->base.parent.file.target;
	const char *const *ancestors = job->request->convert->ancestors;

	if (parent_is_among(job->run.output, path, ancestors))
		return error_set(err, "%s: is the base, which must not change", job->run.output);
	if (!base_open(&job->base, path, ancestors,
		       (struct open_request){.preferred = target->format, .is_for_selection = true},
		       &job->run.strings, err) ||
	    !base_settle(&job->base, &job->run, NULL, err))
		return false;
	if (other->big_endian != target->big_endian ||
	    (job->base.parent.file.is_elf && other->pointer_size != target->pointer_size))
		return error_set(err, "%s: is for another machine than %s", path,
				 job->first.file.path);
	return true;
}

/*
 * A command for a whole folder meets such files, and the program beside one knows it by its
 * checksum.
 */
static bool would_change_debug_file(const struct job *job)
{
	return !job->request->convert->is_raw && !job->request->into &&
	       elf_is_debug_file(&job->first.elf) &&
	       file_has_path(&job->first.file, job->run.output);
}

static bool convert(struct job *job, struct error *err)
{
	const struct job_request *request = job->request;
	const struct input *first = &job->first;

	if (!open_source(job, 0, &job->first, err))
		return false;
	if (would_change_debug_file(job)) {
		error_format(err, "is a separate debug file, so it is left alone");
		return run_warn(&job->run, first->file.path, err);
	}
	if (request->settings) {
		job->run.settings = *request->settings;
		job->run.settings.target = input_target(first, false);
		if (request->settings->target.format)
			job->run.settings.target.format = request->settings->target.format;
	} else if (!run_settle(&job->run, input_target(first, request->convert->is_raw), err)) {
		return error_wrap(err, "%s", first->file.path);
	}
	if (request->builtin_ranges &&
	    !builtin_ranges_read(&job->images[0].builtins, request->builtin_ranges,
				 first->separate.file.path ? &first->separate.elf : &first->elf,
				 &job->run.strings, err))
		return false;
	if (request->convert->base && !open_base(job, request->convert->base, err))
		return false;
	run_lap(&job->run, STAGE_OPEN);
	const enum verdict verdict = read_and_merge(job, err);

	return verdict != VERDICT_FAIL && write_output(job, verdict, err);
}

bool job_run(const struct job_request *request, struct error *err)
{
	SCOPED struct image *images = NEW(struct image, request->source_count);
	struct job job = {.request = request, .images = images};

	run_begin(&job.run, request->convert->client, request->team, request->output);
	const bool ok = convert(&job, err);

	base_close(&job.base);
	input_close(&job.first);
	for (uint32_t i = 0; i < request->source_count; i++)
		symtab_free(&images[i].symtab);
	vec_free(&images[0].builtins);
	run_end(&job.run);
	return ok;
}
