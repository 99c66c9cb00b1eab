#include "lib/merge/steps.h"

#include "convert/source_list.h"
#include "lib/convert/job.h"
#include "reader/import.h"

/* ---- Surveying ---- */

static bool survey_input(void *context, uint32_t index, uint32_t worker, struct error *err)
{
	const struct inputs *inputs = context;

	(void)worker;
	return operand_survey(&inputs->all.items[index], &inputs->opening, inputs->is_for_link,
			      err);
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
	EACH (operand, &inputs->all)
		operand_free(operand);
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
		if (!(input->ctf_size || input->use == USE_DWARF) ||
		    (input->use == USE_NOTHING && operand_is_member(input)))
			continue;
		if (input->ctf_size) {
			formats_differ |= format && format != input->target.format;
			format = input->target.format;
		}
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
	if (format && !formats_differ && format->ctf != target->format->ctf)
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
	index_list described;
	char cache_line[64];
};

struct loader {
	const struct inputs *inputs;
	struct run *run;
	struct merger *merger;
	struct load_worker *workers;
	bool lists_symbols;
	bool shares_inputs; /* there are few, so the whole team works on each */
};

/* The work on one input. */
struct job {
	const struct loader *loader;
	const struct operand *operand;
	struct opened_file file;
};

static void take_source_path(struct unit *unit, const struct opened_file *file)
{
	dwarf_sources sources = {0};
	struct error ignored; /* the CTF is good without it */

	if (list_dwarf_sources(&sources, &file->file, &file->elf, file->request.strings,
			       &ignored) &&
	    sources.count == 1 && sources.items->path) {
		unit->name = sources.items->path;
		unit->folder = sources.items->folder;
	}
	vec_free(&sources);
}

static void drop_overridden(struct unit *unit, const struct map *overridden)
{
	uint32_t kept = 0;

	EACH (symbol, &unit->symbols)
		if (symbol->linkage == LINKAGE_LOCAL || !map_get(overridden, symbol->name))
			unit->symbols.items[kept++] = *symbol;
	unit->symbols.count = kept;
}

/*
 * CTF goes by name. After `objcopy --redefine-sym`, the object has a global that its CTF lacks, and
 * the CTF a name that the object lacks, which is read as a declaration.
 */
static void report_renamed(const struct run *run, const struct operand *operand,
			   const struct unit *unit)
{
	enum { IN_OBJECT = 1, IN_CTF = 2 };
	SCOPED struct map names = {0};
	int64_t untyped = 0;
	bool has_old_name = false;

	EACH (global, &operand->globals)
		untyped += global->kind == GLOBAL_STRONG;
	EACH (symbol, &unit->symbols)
		untyped -= symbol->linkage == LINKAGE_STRONG;
	if (untyped <= 0)
		return;
	EACH (global, &operand->globals)
		*map_at(&names, global->name) = IN_OBJECT;
	EACH (symbol, &unit->symbols) {
		has_old_name |=
			symbol->linkage == LINKAGE_DECLARED && !map_get(&names, symbol->name);
		*map_at(&names, symbol->name) |= IN_CTF;
	}
	EACH (global, &operand->globals)
		if (has_old_name && global->kind == GLOBAL_STRONG && global->size &&
		    map_get(&names, global->name) == IN_OBJECT)
			losses_add(&run->losses, LOSS_SYMBOL, unit->name,
				   "'%s' is not in the CTF of %s; if it was renamed, convert that "
				   "again",
				   string_text(&run->strings, global->name), operand->source->name);
}

static bool load_image(void *context, image_id id, uint32_t number, struct error *err)
{
	struct job *job = context;
	const struct loader *loader = job->loader;
	struct load_worker *worker = &loader->workers[number - loader->inputs->team.first];
	const struct dictionary *dict;

	if (job->file.images.items[id].is_distilled)
		return true;
	if (!reader_borrow(&job->file, id, &worker->scratch, &dict, err) ||
	    !import_unit(dict, &loader->run->losses, &worker->unit, err))
		return false;
	if (job->file.images.count == 1 && !job->operand->is_lto)
		report_renamed(loader->run, job->operand, &worker->unit);
	if (job->operand->overridden.count)
		drop_overridden(&worker->unit, &job->operand->overridden);
	if (loader->inputs->needs_source_paths && job->file.images.count == 1)
		take_source_path(&worker->unit, &job->file);
	for (uint32_t i = 0; loader->lists_symbols && i < worker->unit.symbols.count; i++)
		vec_push(&worker->described, worker->unit.symbols.items[i].name);
	return merger_add(loader->merger, 0, &worker->unit, number, err) ||
	       error_wrap(err, "%s", job->file.file.path);
}

static bool load_input(void *context, uint32_t index, uint32_t worker, struct error *err)
{
	const struct loader *loader = context;
	const struct inputs *inputs = loader->inputs;
	const struct operand *operand = &inputs->all.items[index];
	const struct team team = loader->shares_inputs ? inputs->team : team_of_one(worker);
	struct file_source source = *operand->source;
	struct job job = {.loader = loader, .operand = operand};
	SCOPED struct buffer converted = {0};
	struct file file;

	if (operand->use == USE_DWARF) {
		if (!source_open(&source, &file, err) ||
		    !convert_for_merging(loader->run->client, &loader->run->settings, &file,
					 team.size, &converted, err))
			return false;
		source = (struct file_source){.name = source.name,
					      .bytes = buffer_bytes(&converted)};
	}
	const bool ok = (operand->use != USE_CTF && !converted.size) ||
			(reader_open(&job.file, &source, &inputs->opening, err) &&
			 parallel_for(team, job.file.images.count, load_image, &job, err));

	reader_close(&job.file);
	progress_tell(loader->run->client->progress, PROGRESS_ADVANCE, operand->ctf_size);
	return ok;
}

bool inputs_load(const struct inputs *inputs, struct run *run, struct merger *merger,
		 struct map *described, struct error *err)
{
	const struct team team = inputs->team;
	SCOPED struct load_worker *workers = NEW(struct load_worker, team.size);
	struct loader loader = {inputs,	 run,	    merger,
				workers, described, inputs->all.count < team.size};

	EACH (input, &inputs->all)
		progress_tell(run->client->progress, PROGRESS_EXPECT, input->ctf_size);
	const bool ok = parallel_for(loader.shares_inputs ? team_of_one(team.first) : team,
				     inputs->all.count, load_input, &loader, err);

	progress_tell(run->client->progress, PROGRESS_FINISH, 0);
	for (uint32_t i = 0; i < team.size; i++) {
		EACH (name, &workers[i].described)
			*map_at(described, *name) = true;
		vec_free(&workers[i].described);
		reader_scratch_free(&workers[i].scratch);
		unit_free(&workers[i].unit);
	}
	return ok;
}
