#include "lib/merge/inputs.h"

#include "common/elf/elf_symbols.h"
#include "convert/source_path.h"
#include "reader/import.h"

/* ---- Surveying ---- */

static bool look_for_c(const struct opened_file *file, bool *is_c, struct error *err)
{
	const struct strings *strings = file->request.strings;
	struct symtab symtab;

	if (!elf_read_symtab(&file->elf, elf_fullest_symtab(&file->elf), strings, &symtab, err))
		return error_wrap(err, "%s", file->file.path);
	*is_c = symtab.entries.count && symtab_has_c_source(&symtab, strings);
	symtab_free(&symtab);
	return true;
}

static bool survey_input(void *context, uint32_t index, uint32_t worker, struct error *err)
{
	const struct inputs *inputs = context;
	struct merge_input *input = &inputs->all.items[index];
	struct opened_file file;
	const bool ok = reader_identify(&file, input->source, &inputs->opening, err) &&
			(file.is_elf ? file.bytes.size || look_for_c(&file, &input->lacks_ctf, err)
				     : reader_index(&file, err));

	(void)worker;
	input->target = file.target;
	input->target.pointer_size = ok ? reader_pointer_size(&file) : 0;
	input->ctf_size = file.bytes.size;
	reader_close(&file);
	return ok;
}

bool inputs_survey(struct inputs *inputs, const char *const *paths, uint32_t count,
		   struct error *err)
{
	if (!sources_list(&inputs->sources, paths, count, err))
		return false;
	EACH (source, &inputs->sources.all)
		vec_push(&inputs->all, {.source = source});
	return parallel_for(inputs->team, inputs->all.count, survey_input, inputs, err);
}

void inputs_free(struct inputs *inputs)
{
	vec_free(&inputs->all);
	sources_free(&inputs->sources);
}

bool data_models_agree(const char *name, uint8_t pointer_size, const char *other,
		       uint8_t other_size, struct error *err)
{
	return !pointer_size || !other_size || pointer_size == other_size ||
	       error_set(err, "the data models differ: %s is %u-bit, but %s is %u-bit", name,
			 8U * pointer_size, other, 8U * other_size);
}

bool inputs_agree(const struct inputs *inputs, const char *origin, struct target *target,
		  struct error *err)
{
	const bool is_raw = !target->pointer_size;
	const struct format *format = NULL;
	bool formats_differ = false;
	uint32_t byte_orders = 0; /* a set of bits */

	EACH (input, &inputs->all) {
		if (!input->ctf_size)
			continue;
		formats_differ |= format && format != input->target.format;
		format = input->target.format;
		byte_orders |= 1U << input->target.big_endian;
		target->char_is_unsigned |= input->target.char_is_unsigned;
		if (!data_models_agree(origin, target->pointer_size, input->source->name,
				       input->target.pointer_size, err))
			return false;
		if (!target->pointer_size) {
			target->pointer_size = input->target.pointer_size;
			origin = input->source->name;
		}
	}
	/* Formats that share a layout cannot be told apart, so the system's own stands. */
	if (format && !formats_differ && format->layout != target->format->layout)
		target->format = format;
	if (is_raw)
		target->big_endian = byte_orders == 1U << true;
	if (!target->pointer_size)
		target->pointer_size = 8;
	return true;
}

/* ---- Loading ---- */

struct load_worker {
	struct reader_scratch scratch;
	struct unit unit;
	char cache_line[64];
};

struct loader {
	const struct inputs *inputs;
	const struct losses *losses;
	struct unit_sink sink;
	const struct progress *progress;
	struct load_worker *workers;
	bool shares_inputs; /* there are few, so the whole team works on each */
};

/* The work on one input. */
struct job {
	const struct loader *loader;
	struct opened_file file;
};

static bool load_image(void *context, image_id id, uint32_t number, struct error *err)
{
	struct job *job = context;
	const struct loader *loader = job->loader;
	struct load_worker *worker = &loader->workers[number - loader->inputs->team.first];
	const struct dictionary *dict;

	if (job->file.images.items[id].is_outline)
		return true;
	if (!reader_borrow(&job->file, id, &worker->scratch, &dict, err) ||
	    !import_unit(dict, loader->losses, &worker->unit, err))
		return false;
	if (loader->inputs->needs_source_paths && job->file.images.count == 1)
		take_source_path(&worker->unit, &job->file.file, &job->file.elf,
				 job->file.request.strings);
	return loader->sink.take(loader->sink.context, &worker->unit, number, err) ||
	       error_wrap(err, "%s", job->file.file.path);
}

static bool load_input(void *context, uint32_t index, uint32_t worker, struct error *err)
{
	const struct loader *loader = context;
	const struct inputs *inputs = loader->inputs;
	const struct merge_input *input = &inputs->all.items[index];
	struct job job = {.loader = loader};

	if (!input->ctf_size)
		return true;
	const bool ok = reader_open(&job.file, input->source, &inputs->opening, err) &&
			parallel_for(loader->shares_inputs ? inputs->team : team_of_one(worker),
				     job.file.images.count, load_image, &job, err);

	reader_close(&job.file);
	progress_tell(loader->progress, PROGRESS_ADVANCE, input->ctf_size);
	return ok;
}

bool inputs_load(const struct inputs *inputs, const struct losses *losses, struct unit_sink sink,
		 const struct progress *progress, struct error *err)
{
	const struct team team = inputs->team;
	SCOPED struct load_worker *workers = NEW(struct load_worker, team.size);
	struct loader loader = {inputs,	  losses,  sink,
				progress, workers, inputs->all.count < team.size};

	EACH (input, &inputs->all)
		progress_tell(progress, PROGRESS_EXPECT, input->ctf_size);
	const bool ok = parallel_for(loader.shares_inputs ? team_of_one(team.first) : team,
				     inputs->all.count, load_input, &loader, err);

	progress_tell(progress, PROGRESS_FINISH, 0);
	for (uint32_t i = 0; i < team.size; i++) {
		reader_scratch_free(&workers[i].scratch);
		unit_free(&workers[i].unit);
	}
	return ok;
}
