#include "lib/merge/merge.h"

#include "lib/merge/base.h"
#include "lib/merge/steps.h"

struct job {
	const struct link_request *request;
	struct run run;
	struct file file;    /* the output, unless it is raw */
	struct file earlier; /* a raw output that is also an input */
	struct elf elf;
	/* The file that gives the symbols and DWARF: the output, or its unstripped copy. */
	struct input linked;
	struct linked_dwarf dwarf;
	doubt_list doubts;
	struct image image;
	struct inputs inputs;
	struct base base;
	struct unit_map unit_map;
};

static bool open_output(struct job *job, struct error *err)
{
	const char *path = job->request->output;

	if (!file_open(&job->file, path, err)) {
		err->code = ERROR_NO_OUTPUT;
		return false;
	}
	if (reader_knows(job->file.bytes))
		return error_raise(err, ERROR_OUTPUT_IS_BARE, "%s: is bare CTF, not ELF", path);
	return elf_parse(&job->elf, job->file.bytes, err) || error_wrap(err, "%s", path);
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

	if (request->base_use == BASE_PARENT &&
	    parent_is_among(request->output, request->base, request->ancestors))
		return error_set(err, "%s: is the parent, which must not change", request->output);
	if (!base_open(&job->base, request->base, request->ancestors,
		       (struct open_request){.preferred = job->inputs.opening.preferred},
		       &job->run.strings, err))
		return false;
	job->inputs.opening.parent = &job->base.parent;
	if (request->base_use == BASE_PARENT && file->target.format->ctf != target->format->ctf)
		target->format = file->target.format;
	return data_models_agree(request->output, target->pointer_size, request->base,
				 reader_pointer_size(file), err);
}

static bool open_linked_file(struct job *job, struct error *err)
{
	const struct link_request *request = job->request;
	const struct input_options options = {.folders.root = SYSTEM_DEBUG_ROOT};
	bool needs_unstripped = request->needs_unstripped;
	const char *path = NULL;

	EACH (operand, &job->inputs.all)
		needs_unstripped |=
			operand->is_lto && operand->has_dwarf && !elf_has_dwarf(&job->elf);
	needs_unstripped |= request->link_unstripped && !elf_section_typed(&job->elf, SHT_SYMTAB) &&
			    members_are_rivals(&job->inputs);
	if (needs_unstripped && request->link_unstripped &&
	    !(path = request->link_unstripped(request->context)))
		error_format(
			vec_add(&job->doubts),
			"it cannot be linked with its debug data, which has some of the types");
	if (!file_open(&job->linked.file, path ? path : request->output, err) ||
	    !input_read_headers(&job->linked, &options, &job->run.strings, &job->image.symtab, err))
		return false;
	job->dwarf = (struct linked_dwarf){.input = &job->linked, .symtab = &job->image.symtab};
	return true;
}

/* Decides which operands count. Without a symbol table of its own, a debug file's serves. */
static void weigh_operands(struct job *job)
{
	const struct input *linked = &job->linked;
	const struct elf *elf = elf_section_typed(&linked->separate.elf, SHT_SYMTAB)
					? &linked->separate.elf
					: &linked->elf;

	if (job->inputs.is_for_link)
		find_linked_operands(&job->inputs, (struct link_result){elf, &job->image.symtab},
				     &job->doubts);
	job->image.is_stripped = !elf_section_typed(elf, SHT_SYMTAB);
	EACH (operand, &job->inputs.all)
		job->image.is_from_lto |= operand->is_lto && operand->ctf_size;
}

/* illumos's makefiles count on a file being left alone if none of its objects has types. */
static bool takes_linked_dwarf(const struct job *job)
{
	const struct link_request *request = job->request;
	bool has_types = request->is_of_this_link || !request->allow_missing_ctf;

	EACH (operand, &job->inputs.all)
		has_types |= operand->ctf_size || (operand->has_dwarf && job->inputs.is_for_link);
	return has_types && !request->is_raw && !request->is_whole;
}

static bool survey(struct job *job, struct error *err)
{
	const struct link_request *request = job->request;
	const bool is_own = !request->input_count && !request->is_of_this_link;
	struct target target = request->is_raw
				       ? (struct target){.format = format_of_system(ELFOSABI_NONE)}
				       : elf_target(&job->elf);
	const struct format *preferred = request->format ? request->format : target.format;

	job->inputs =
		(struct inputs){.opening = {.strings = &job->run.strings, .preferred = preferred},
				.team = request->team,
				.is_for_link = !request->is_raw && !is_own,
				.are_of_this_link = request->is_of_this_link,
				.needs_source_paths = request->unit_map};
	if (!inputs_survey(&job->inputs, is_own ? &request->output : request->inputs,
			   is_own ? 1 : request->input_count, err))
		return false;
	if (is_own && !job->inputs.all.items->ctf_size) {
		job->inputs.all.items->use = USE_NOTHING;
		if (!request->allow_missing_ctf)
			return error_raise(err, ERROR_NO_CTF, "%s: " NO_CTF_MESSAGE,
					   request->output);
	}
	if (!request->is_raw) {
		if (!open_linked_file(job, err))
			return false;
		weigh_operands(job);
	}
	return inputs_agree(&job->inputs, request->output, &target, err) &&
	       (!request->base || open_base(job, &target, err)) &&
	       run_settle(&job->run, target, err) &&
	       gaps_check_required(request, &job->inputs, job->run.settings.target.format, err) &&
	       (!takes_linked_dwarf(job) ||
		linked_dwarf_plan(&job->dwarf, &job->inputs, &job->doubts, err));
}

/* Sets `*has_work` unless the output should be left as it is. */
static bool report_gaps(struct job *job, bool *has_work, struct error *err)
{
	struct gaps gaps = {job->request, &job->inputs, &job->doubts, job->dwarf.has_work};

	EACH (operand, &job->inputs.all) {
		job->run.stats.bytes_in += operand->use == USE_CTF ? operand->ctf_size : 0;
		gaps.has_types |=
			operand->use == USE_CTF || (operand->use == USE_DWARF && operand->is_c);
	}
	*has_work = gaps.has_types || job->request->is_raw;
	return gaps_report(gaps, &job->run, err);
}

static bool merge(struct job *job, struct error *err)
{
	struct run *run = &job->run;
	struct merge_request request = run_merge_request(run);

	request.images = &job->image;
	request.image_count = 1;
	if (job->request->unit_map)
		request.chooser = (struct child_chooser){unit_map_child_of, &job->unit_map};
	request.base = base_graph(&job->base);
	struct merger *merger = merger_new(&request);
	bool ok =
		inputs_load(&job->inputs, run, merger,
			    linked_dwarf_needs_symbols(&job->dwarf) ? &job->dwarf.described : NULL,
			    err) &&
		linked_dwarf_load(&job->dwarf, run, merger, err) &&
		base_merge(&job->base, run, merger, err);

	run_lap(run, STAGE_READ);
	ok = ok && (merger_finish(merger, &run->family, &run->merged, err) ||
		    error_wrap(err, "%s", run->output));
	merger_free(merger);
	run_lap(run, STAGE_MERGE);
	return ok && unit_map_check_use(&job->unit_map, &run->client->warnings, err);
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
	    !report_gaps(job, &has_work, err))
		return false;
	if (request->unit_map &&
	    !unit_map_read(&job->unit_map, request->unit_map, &run->strings, err))
		return false;
	if (request->base && !base_settle(&job->base, run, request->base_label, err))
		return false;
	run_lap(run, STAGE_OPEN);
	if (!has_work || !merge(job, err))
		return !has_work;
	const struct write_request write = write_request_of(job);

	return run_write(run, &write, run->output, err);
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
	if (source->images.count && source->images.items->is_distilled)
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
	linked_dwarf_free(&job.dwarf);
	vec_free(&job.doubts);
	input_close(&job.linked);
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
