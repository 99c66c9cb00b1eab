/* ctfmerge: CTF -> units -> merger -> writer. */
#include "common/elf/elf_symbols.h"
#include "lib/merge/base.h"
#include "lib/merge/coverage.h"
#include "lib/merge/loader.h"
#include "lib/merge/unit_map.h"
#include "merge/merger.h"
#include "tools/cli/stats.h"
#include "tools/merge_options.h"
#include "writer/writer.h"

struct job {
	const struct merge_options *options;
	const char *output;
	struct team team;
	struct strings strings;
	struct losses losses;
	struct settings settings;
	struct stats stats;
	struct file file; /* OUT, unless it is raw */
	struct elf elf;
	struct image image;
	struct inputs inputs, base_input;
	struct base base;
	struct unit_map unit_map;
	struct family family;
};

static bool open_output(struct job *job, struct error *err)
{
	if (!file_open(&job->file, job->output, err))
		return error_wrap(err, "-o names the linked file, or with --raw a new one");
	if (is_ctf(job->file.bytes))
		return error_set(err, "%s: is bare CTF, not ELF; give --raw to replace it",
				 job->output);
	const struct elf *elf = &job->elf;

	return (elf_open(&job->elf, job->file.bytes, err) &&
		elf_read_symtab(elf, elf_section_typed(elf, SHT_SYMTAB), &job->strings,
				&job->image.symtab, err) &&
		elf_add_dynamic_symbols(elf, &job->strings, &job->image.symtab, err)) ||
	       error_wrap(err, "%s", job->output);
}

/* Bare CTF may replace bare CTF, which it then includes. Anything else would be lost. */
static bool protect_inputs(const struct job *job, struct error *err)
{
	if (job->options->base && job->settings.base_use == BASE_PARENT &&
	    paths_name_one_file(job->options->base, job->output))
		return error_set(err, "%s: is the parent, which must not change", job->output);
	if (job->settings.raw && (inputs_include_code(&job->inputs, job->output) ||
				  inputs_include_code(&job->base_input, job->output)))
		return error_set(err, "%s: is an input, which bare CTF would overwrite",
				 job->output);
	return true;
}

static bool survey(struct job *job, struct error *err)
{
	const struct merge_options *options = job->options;
	const struct output_options *output = &options->output;
	const bool has_operands = options->arguments.operands.count;
	struct target target = job->file.path
				       ? elf_target(&job->elf)
				       : (struct target){.format = format_of_system(ELFOSABI_NONE)};

	job->inputs = (struct inputs){
		&job->strings,
		output->settings.target.format ? output->settings.target.format : target.format,
		{0},
		{0}};
	job->base_input = job->inputs;
	if (!inputs_survey(&job->inputs,
			   has_operands ? options->arguments.operands.items : &job->output,
			   has_operands ? options->arguments.operands.count : 1, job->team, err) ||
	    !inputs_survey(&job->base_input, &options->base, options->base ? 1 : 0, job->team,
			   err) ||
	    !inputs_agree(&job->inputs, job->output, &target, err))
		return false;
	struct target base_target = target;

	if (options->base && (job->base_input.libraries.count || job->base_input.all.count != 1))
		return error_set(err, "%s: is a static library, not one file with CTF",
				 options->base);
	if (!inputs_agree(&job->base_input, job->output, &base_target, err))
		return false;
	if (output->settings.base_use == BASE_PARENT)
		target.format = base_target.format;
	return output_options_settle(output, target, &job->settings, err) &&
	       protect_inputs(job, err);
}

/* Sets `*has_work` unless the output should be left as it is. */
static bool check_for_ctf(struct job *job, bool *has_work, struct error *err)
{
	const struct merge_options *options = job->options;
	const bool is_illumos = job->settings.target.format->demands_debug_data;
	const struct merge_input *lacking = NULL;
	uint32_t lacking_count = 0;

	EACH (input, &job->inputs.all) {
		job->stats.bytes_in += input->ctf_size;
		lacking_count += input->lacks_ctf;
		if (input->lacks_ctf && !lacking)
			lacking = input;
	}
	*has_work = job->stats.bytes_in || job->settings.raw;
	if (options->allow_missing_ctf)
		return true;
	if (!job->stats.bytes_in && !lacking &&
	    (job->settings.raw || !options->arguments.operands.count))
		return error_set(err, "%s: " NO_CTF_MESSAGE "; run ctfconvert first",
				 job->inputs.all.count ? job->inputs.all.items[0].name
						       : options->arguments.operands.items[0]);
	if (lacking &&
	    (is_illumos || options->require_ctf || options->output.strict || !job->stats.bytes_in))
		return error_set(err, "%s: " NO_CTF_MESSAGE "; run ctfconvert on it, or give -m",
				 lacking->name);
	if (lacking_count > 1)
		report("%s: warning: it and %u other C inputs have no CTF; run ctfconvert on them, "
		       "or give -m",
		       lacking->name, lacking_count - 1);
	else if (lacking)
		report("%s: warning: it has no CTF; run ctfconvert on it, or give -m",
		       lacking->name);
	else if (!job->stats.bytes_in && !is_illumos && !options->require_ctf)
		report("%s: warning: no input is C or has CTF, so it is left alone", job->output);
	return true;
}

static bool merge_unit(void *merger, struct unit *unit, uint32_t worker, struct error *err)
{
	return merger_add(merger, 0, unit, worker, err);
}

static bool add_base(struct job *job, struct merger *merger, struct error *err)
{
	struct unit unit = {0};

	if (!job->options->base)
		return true;
	base_as_unit(&job->base, &job->strings, &unit);
	const bool ok = merge_unit(merger, &unit, job->team.first, err);

	unit_free(&unit);
	return ok || error_wrap(err, "%s", job->options->base);
}

static bool merge(struct job *job, struct error *err)
{
	const struct merge_request request = {
		.settings = &job->settings,
		.strings = &job->strings,
		.losses = &job->losses,
		.images = &job->image,
		.image_count = 1,
		.team = job->team,
		.unit_children = job->options->unit_map ? &job->unit_map.children : NULL,
		.base_limit = job->base.limit};
	struct merger *merger = merger_new(&request);
	struct progress progress;
	const struct load_request load = {.inputs = &job->inputs,
					  .losses = &job->losses,
					  .outside_parent =
						  job->options->base ? &job->base.dict : NULL,
					  .outside_parent_name = job->base.name,
					  .team = job->team,
					  .sink = {merge_unit, merger},
					  .progress = &progress};

	progress_start(&progress, "reading CTF");
	bool ok = add_base(job, merger, err) && load_inputs(&load, err);

	stats_lap(&job->stats, STAGE_READ);
	ok = ok && (merger_finish(merger, &job->family, &job->stats.merged, err) ||
		    error_wrap(err, "%s", job->output));
	merger_free(merger);
	stats_lap(&job->stats, STAGE_MERGE);
	return ok && unit_map_check_use(&job->unit_map, &job->stats.merged, &job->strings, err);
}

/* What the linker joined lacks the units that it compiled itself, with LTO. */
static bool check_coverage(struct job *job, struct error *err)
{
	const struct merge_options *options = job->options;
	struct coverage_gap gap;

	if (options->arguments.operands.count || options->allow_missing_ctf)
		return true;
	find_coverage_gap(job->output, &job->family, &job->stats.merged, &job->strings, job->team,
			  &gap);
	if (!gap.count)
		return true;
	error_format(err,
		     "%s has DWARF but no CTF%s, as after LTO; run ctfconvert on the linked file, "
		     "or give -m",
		     string_text(&job->strings, gap.first),
		     gap.count > 1 ? ", like other units" : "");
	if (options->require_ctf || options->output.strict)
		return error_wrap(err, "%s", job->output);
	report("%s: warning: %s", job->output, err->message);
	return true;
}

static struct write_request write_request_of(struct job *job)
{
	return (struct write_request){.settings = &job->settings,
				      .strings = &job->strings,
				      .losses = &job->losses,
				      .ledger = &job->stats.merged.ledger,
				      .team = job->team,
				      .file = job->file.path ? &job->file : NULL,
				      .elf = job->file.path ? &job->elf : NULL,
				      .base_name = job->base.name,
				      .base_label = job->base.label,
				      .base_labels = job->settings.base_use == BASE_EXTEND
							     ? &job->base.dict.labels
							     : NULL};
}

static bool write_output(struct job *job, struct error *err)
{
	const struct output_options *options = &job->options->output;
	const struct write_request request = write_request_of(job);
	struct buffer ctf;
	bool ok = writer_encode(&request, &job->family, &ctf, err) ||
		  error_wrap(err, "%s", job->output);

	stats_lap(&job->stats, STAGE_ENCODE);
	ok = ok &&
	     losses_report(&job->losses, job->output, options->verbose, options->strict, err) &&
	     writer_save(&request, buffer_bytes(&ctf), job->output, err);
	stats_lap(&job->stats, STAGE_WRITE);
	job->stats.bytes_out = ctf.size;
	buffer_free(&ctf);
	if (ok && options->stats)
		stats_print(&job->stats, job->output, &job->family);
	return ok;
}

static bool run_merge(struct job *job, struct error *err)
{
	const struct merge_options *options = job->options;
	bool has_work;

	if ((!options->output.settings.raw && !open_output(job, err)) || !survey(job, err) ||
	    !check_for_ctf(job, &has_work, err))
		return false;
	if (options->unit_map &&
	    !unit_map_read(&job->unit_map, options->unit_map, &job->strings, err))
		return false;
	if (options->base && !base_open(&job->base, job->base_input.all.items, &job->settings,
					options->base_label, &job->strings, err))
		return false;
	stats_lap(&job->stats, STAGE_OPEN);
	return !has_work || (merge(job, err) && check_coverage(job, err) && write_output(job, err));
}

/* The bytes are copied as they are, so the two files should be alike. */
static bool check_copy(struct job *job, const struct ctf_container *source, const char *path,
		       struct error *err)
{
	struct symtab symtab;

	if (source->is_elf && source->elf.is_64 != job->elf.is_64)
		return error_set(err, "the data models of %s and %s differ", path, job->output);
	if (!source->is_elf || source->target.format->names_symbols)
		return true;
	if (!elf_read_symtab(&source->elf, elf_fullest_symtab(&source->elf), &job->strings, &symtab,
			     err))
		return error_wrap(err, "%s", path);
	if (!symtab_same_slots(&symtab, &job->image.symtab))
		report("%s: warning: its symbols are not those of %s, so they get the wrong types; "
		       "use -o DST SRC",
		       job->output, path);
	symtab_free(&symtab);
	return true;
}

static bool run_copy(struct job *job, struct error *err)
{
	struct output_options output = job->options->output;
	char *path = (char *)job->options->arguments.operands.items[0];
	const struct merge_input source = {.name = path, .path = path};
	struct opened_input opened = {0};
	const struct ctf_container *container = &opened.container;
	bool ok = open_output(job, err) &&
		  merge_input_open(&source,
				   output.settings.target.format ? output.settings.target.format
								 : elf_target(&job->elf).format,
				   &opened, err) &&
		  (container->bytes.size || error_set(err, "%s: " NO_CTF_MESSAGE, path)) &&
		  (ctf_container_split(&opened.container, err) || error_wrap(err, "%s", path));

	if (ok && output.settings.target.format &&
	    strcmp(output.settings.target.format->section, container->target.format->section) != 0)
		ok = error_set(err,
			       "%s: is in the %s format, and -c does not translate; use -o DST SRC",
			       path, container->target.format->name);
	if (ok && check_copy(job, container, path, err) &&
	    output_options_settle(&output, container->target, &job->settings, err)) {
		const struct write_request request = write_request_of(job);

		ok = writer_save(&request, container->bytes, job->output, err);
	} else {
		ok = false;
	}
	merge_input_close(&source, &opened);
	return ok;
}

static bool run(const struct merge_options *options, struct error *err)
{
	struct job job = {.options = options,
			  .output = options->copy ? options->arguments.operands.items[1]
						  : options->output.output,
			  .team = {0, options->output.threads}};

	stats_start(&job.stats);
	strings_init(&job.strings);
	losses_init(&job.losses, &job.strings);
	const bool ok = options->copy ? run_copy(&job, err) : run_merge(&job, err);

	family_free(&job.family);
	unit_map_free(&job.unit_map);
	base_close(&job.base);
	inputs_free(&job.base_input);
	inputs_free(&job.inputs);
	symtab_free(&job.image.symtab);
	elf_close(&job.elf);
	file_close(&job.file);
	merge_summary_free(&job.stats.merged);
	losses_free(&job.losses);
	strings_free(&job.strings);
	return ok;
}

int main(int argc, char **argv)
{
	struct merge_options options;
	enum exit_status status;
	struct error err;

	process_init("ctfmerge", EXIT_FAILED);
	if (merge_options_parse(&options, argc, argv, &status) && !run(&options, &err)) {
		report("%s", err.message);
		status = EXIT_FAILED;
	}
	arguments_free(&options.arguments);
	return (int)status;
}
