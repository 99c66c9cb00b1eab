#include "lib/merge/merge.h"

#include "common/elf/elf_symbols.h"
#include "lib/merge/base.h"
#include "lib/merge/copy_check.h"
#include "lib/merge/coverage.h"
#include "lib/merge/inputs.h"
#include "lib/merge/unit_map.h"

struct job {
	const struct link_request *request;
	struct run run;
	struct file file;    /* the output, unless it is raw */
	struct file earlier; /* a raw output that is also an input */
	struct elf elf;
	struct image image;
	struct inputs inputs;
	struct base base;
	struct unit_map unit_map;
};

static bool open_output(struct job *job, struct error *err)
{
	const char *path = job->request->output;
	const struct strings *strings = &job->run.strings;
	const struct elf *elf = &job->elf;

	if (!file_open(&job->file, path, err)) {
		err->code = ERROR_NO_OUTPUT;
		return false;
	}
	if (reader_knows(job->file.bytes))
		return error_raise(err, ERROR_OUTPUT_IS_BARE, "%s: is bare CTF, not ELF", path);
	return (elf_parse(&job->elf, job->file.bytes, err) &&
		elf_read_symtab(elf, elf_section_typed(elf, SHT_SYMTAB), strings,
				&job->image.symtab, err) &&
		elf_add_dynamic_symbols(elf, strings, &job->image.symtab, err)) ||
	       error_wrap(err, "%s", path);
}

static void open_earlier_output(struct job *job)
{
	const struct link_request *request = job->request;
	struct error ignored;

	if (!file_open(&job->earlier, request->output, &ignored))
		return;
	bool is_input = request->base && file_has_path(&job->earlier, request->base);

	for (uint32_t i = 0; i < request->input_count && !is_input; i++)
		is_input = file_has_path(&job->earlier, request->inputs[i]);
	if (!is_input)
		file_close(&job->earlier);
}

static bool open_base(struct job *job, struct target *target, struct error *err)
{
	const struct link_request *request = job->request;
	struct opened_file *file = &job->base.parent.file;

	if (request->base_use == BASE_PARENT && paths_name_one_file(request->base, request->output))
		return error_set(err, "%s: is the parent, which must not change", request->output);
	if (!base_open(&job->base, request->base, job->inputs.opening.preferred, &job->run.strings,
		       err))
		return false;
	job->inputs.opening.parent = &job->base.parent;
	if (request->base_use == BASE_PARENT &&
	    file->target.format->layout != target->format->layout)
		target->format = file->target.format;
	return data_models_agree(request->output, target->pointer_size, request->base,
				 reader_pointer_size(file), err);
}

static bool survey(struct job *job, struct error *err)
{
	const struct link_request *request = job->request;
	struct target target = job->file.path
				       ? elf_target(&job->elf)
				       : (struct target){.format = format_of_system(ELFOSABI_NONE)};
	const struct format *preferred = request->format ? request->format : target.format;

	job->inputs =
		(struct inputs){.opening = {.strings = &job->run.strings, .preferred = preferred},
				.team = request->team};
	return inputs_survey(&job->inputs,
			     request->input_count ? request->inputs : &request->output,
			     MAX(request->input_count, 1U), err) &&
	       inputs_agree(&job->inputs, request->output, &target, err) &&
	       (!request->base || open_base(job, &target, err)) &&
	       run_settle(&job->run, target, err);
}

/* Sets `*has_work` unless the output should be left as it is. */
static bool check_for_ctf(struct job *job, bool *has_work, struct error *err)
{
	const struct link_request *request = job->request;
	const struct warning_sink *warnings = &request->client->warnings;
	const struct format *format = job->run.settings.target.format;
	const bool is_demanding = format->demands_debug_data || request->require_ctf;
	const struct merge_input *lacking = NULL;
	uint32_t lacking_count = 0;

	EACH (input, &job->inputs.all) {
		job->run.stats.bytes_in += input->ctf_size;
		lacking_count += input->lacks_ctf;
		if (input->lacks_ctf && !lacking)
			lacking = input;
	}
	const bool has_ctf = job->run.stats.bytes_in;

	*has_work = has_ctf || request->is_raw;
	if (request->allow_missing_ctf)
		return true;
	if (!has_ctf && !lacking && (request->is_raw || !request->input_count))
		return error_raise(err, ERROR_NO_CTF, "%s: " NO_CTF_MESSAGE,
				   job->inputs.all.count ? job->inputs.all.items[0].source->name
							 : request->inputs[0]);
	if (lacking && (is_demanding || request->client->is_strict ||
			(!has_ctf && (request->is_raw || !format->forgives_missing_debug_data))))
		return error_raise(err, ERROR_INPUT_LACKS_CTF, "%s: " NO_CTF_MESSAGE,
				   lacking->source->name);
	if (lacking_count > 1)
		warn_about(warnings, ERROR_INPUT_LACKS_CTF, lacking->source->name,
			   "it and %u other C inputs have no CTF", lacking_count - 1);
	else if (lacking)
		warn_about(warnings, ERROR_INPUT_LACKS_CTF, lacking->source->name, "it has no CTF");
	else if (!has_ctf && !is_demanding)
		warn_about(warnings, ERROR_NO_C, request->output,
			   "no input is C or has CTF, so it is left alone");
	return true;
}

static bool merge_unit(void *merger, struct unit *unit, uint32_t worker, struct error *err)
{
	return merger_add(merger, 0, unit, worker, err);
}

static bool merge(struct job *job, struct error *err)
{
	struct run *run = &job->run;
	struct merge_request request = run_merge_request(run);

	request.images = &job->image;
	request.image_count = 1;
	if (job->request->unit_map)
		request.chooser = (struct child_chooser){unit_map_child_of, &job->unit_map};
	job->inputs.needs_source_paths = job->request->unit_map;
	request.base_limit = job->base.limit;
	struct merger *merger = merger_new(&request);
	bool ok = (!job->request->base || base_merge(&job->base, merger, run->team.first, err)) &&
		  inputs_load(&job->inputs, &run->losses,
			      (struct unit_sink){merge_unit, merger, NULL}, run->client->progress,
			      err);

	run_lap(run, STAGE_READ);
	ok = ok && (merger_finish(merger, &run->family, &run->merged, err) ||
		    error_wrap(err, "%s", run->output));
	merger_free(merger);
	run_lap(run, STAGE_MERGE);
	return ok && unit_map_check_use(&job->unit_map, &run->client->warnings, err);
}

/* What the linker joined lacks the units that it compiled itself, with LTO. */
static bool check_coverage(const struct job *job, struct error *err)
{
	const struct run *run = &job->run;
	struct coverage_gap gap;

	if (job->request->input_count || job->request->allow_missing_ctf)
		return true;
	find_coverage_gap(run->output, &run->family, &run->merged, &run->strings, run->team, &gap);
	if (!gap.count)
		return true;
	error_describe(err, ERROR_UNCONVERTED_UNITS, "%s%s DWARF but no CTF, as after LTO",
		       string_text(&run->strings, gap.first),
		       gap.count > 1 ? " and other units have" : " has");
	return job->request->require_ctf ? error_wrap(err, "%s", run->output)
					 : run_warn(run, run->output, err);
}

static struct write_request write_request_of(struct job *job)
{
	struct write_request request = run_write_request(&job->run);

	request.file = job->file.path ? &job->file : NULL;
	request.earlier = job->earlier.path ? &job->earlier : NULL;
	request.elf = job->file.path ? &job->elf : NULL;
	if (job->request->base)
		base_describe(&job->base, &request);
	return request;
}

static bool run_merge(struct job *job, struct error *err)
{
	const struct link_request *request = job->request;
	struct run *run = &job->run;
	bool has_work;

	if (request->is_raw)
		open_earlier_output(job);
	if ((!request->is_raw && !open_output(job, err)) || !survey(job, err) ||
	    !check_for_ctf(job, &has_work, err))
		return false;
	if (request->unit_map &&
	    !unit_map_read(&job->unit_map, request->unit_map, &run->strings, err))
		return false;
	if (request->base && !base_settle(&job->base, run, request->base_label, err))
		return false;
	run_lap(run, STAGE_OPEN);
	const struct write_request write = write_request_of(job);

	return !has_work || (merge(job, err) && check_coverage(job, err) &&
			     run_write(run, &write, run->output, err));
}

/* The bytes are copied as they are, so the two files should be alike. */
static bool check_copy(struct job *job, struct opened_file *source, struct error *err)
{
	const char *path = source->file.path;
	const struct format *format = job->request->format;
	const char *output = job->request->output;

	for (image_id id = 0; id < source->images.count; id++)
		if (!reader_unpack(source, id, err))
			return false;
	if (source->images.count && source->images.items->is_outline)
		return error_raise(err, ERROR_CANNOT_COPY,
				   "%s: its BTF cannot be parted from its %s", path,
				   source->images.items->member_name);
	if (format && strcmp(format->section, source->target.format->section) != 0)
		return error_raise(err, ERROR_CANNOT_COPY,
				   "%s: is in the %s format, and a copy does not translate", path,
				   source->target.format->name);
	return data_models_agree(path, reader_pointer_size(source), output,
				 elf_target(&job->elf).pointer_size, err);
}

static bool run_copy(struct job *job, struct error *err)
{
	const struct link_request *request = job->request;
	const struct file_source source = source_of_path(request->inputs[0]);
	struct opened_file file = {0};

	if (!open_output(job, err))
		return false;
	const struct open_request opening = {
		.strings = &job->run.strings,
		.preferred = request->format ? request->format : elf_target(&job->elf).format};
	bool ok = reader_open(&file, &source, &opening, err) && check_copy(job, &file, err) &&
		  run_settle(&job->run, file.target, err) &&
		  check_copy_is_true(&file, &job->elf, request->output, &job->run.settings, err);
	const struct write_request write = write_request_of(job);

	ok = ok && writer_save(&write, file.bytes, request->output, err);
	reader_close(&file);
	return ok;
}

static bool run_job(const struct link_request *request, bool (*work)(struct job *, struct error *),
		    struct error *err)
{
	struct job job = {.request = request};

	run_begin(&job.run, request->client, request->team, request->output);
	const bool ok = work(&job, err);

	unit_map_free(&job.unit_map);
	base_close(&job.base);
	inputs_free(&job.inputs);
	symtab_free(&job.image.symtab);
	elf_close(&job.elf);
	file_close(&job.file);
	file_close(&job.earlier);
	run_end(&job.run);
	return ok;
}

bool link_merge(const struct link_request *request, struct error *err)
{
	return run_job(request, run_merge, err);
}

bool link_copy(const struct link_request *request, struct error *err)
{
	return run_job(request, run_copy, err);
}
