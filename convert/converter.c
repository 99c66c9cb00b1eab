#include "convert/converter.h"

#include <inttypes.h>

#include "convert/translate/translator.h"

struct convert_worker {
	struct unit_reader reader;
	struct translator translator;
	char cache_line[64];
};

struct converter {
	const struct strings *strings;
	struct team team;
	bool use_libdwarf;
	struct convert_worker *workers;
};

enum outcome { NOT_A_SOURCE, C_SOURCE, OTHER_SOURCE };

/* The work on one file. */
struct job {
	const struct converter *converter;
	const struct conversion *conversion;
	struct dwarf_file dwarf;
	struct debug_file supplement, package;
	atomic_bool uses_package; /* one may be left over from an earlier build */
	_Atomic uint64_t split_size;
	struct symbol_names symbol_names;
	struct unit_sink sink;
	enum char_sign char_sign;
	struct map type_unit_tags;	  /* see type_units.c */
	const struct dwarf_file *current; /* the file of the type units in `unreached` */
	index_list unreached;
	bool abridges; /* see repeats.h */
	struct unit_result {
		string_id source; /* as the DWARF has it */
		enum outcome outcome;
	} * results;
};

struct converter *converter_new(const struct strings *strings, const struct losses *losses,
				struct team team, bool use_libdwarf)
{
	struct converter *converter = NEW(struct converter, 1);

	*converter = (struct converter){strings, team, use_libdwarf,
					NEW(struct convert_worker, team.size)};
	for (struct convert_worker *worker = converter->workers;
	     worker < converter->workers + team.size; worker++) {
		worker->reader.strings = worker->translator.strings = strings;
		worker->reader.use_libdwarf = use_libdwarf;
		worker->translator.reader = &worker->reader;
		worker->translator.losses = losses;
	}
	return converter;
}

void converter_free(struct converter *converter)
{
	for (uint32_t i = 0; i < converter->team.size; i++) {
		unit_reader_free(&converter->workers[i].reader);
		translator_free(&converter->workers[i].translator);
	}
	free(converter->workers);
	free(converter);
}

static struct convert_worker *worker_of(const struct job *job, uint32_t worker)
{
	return &job->converter->workers[worker - job->converter->team.first];
}

static const char *text_of(const struct job *job, string_id id)
{
	return string_text(job->converter->strings, id);
}

static bool locate_error(const struct job *job, const struct dwarf_unit *unit, string_id name,
			 struct error *err)
{
	if (name)
		error_prepend(err, "unit %s", text_of(job, name));
	else
		error_prepend(err, "the unit at 0x%" PRIx64,
			      dwarf_offset_of(unit, (entry_ref)unit->start));
	if (unit->file->file != &job->conversion->input->file)
		error_prepend(err, "%s", unit->file->file->path);
	return false;
}

/* If `abridges`, a failure is a miss in the cache of repeats, and `err` may be unset. */
static bool translate_and_send(struct job *job, const struct unit_root *root, bool abridges,
			       uint32_t number, struct error *err)
{
	struct convert_worker *worker = worker_of(job, number);
	const struct unit_sink *sink = &job->sink;

	worker->translator.symbols = &job->symbol_names;
	worker->translator.keeps = job->conversion->keeps;
	worker->translator.format = job->conversion->format;
	worker->translator.machine = job->conversion->input->elf.header.e_machine;
	worker->translator.pointer_size = job->conversion->pointer_size;
	worker->translator.type_unit_tags = job->type_unit_tags.count ? &job->type_unit_tags : NULL;
	if (!translate_unit(&worker->translator, root, unit_root_path(root), abridges, err))
		return locate_error(job, root->context.unit, root->name, err);
	struct unit *unit = &worker->translator.unit;

	unit->char_sign = strstr(text_of(job, root->producer), " -funsigned-char") ? CHAR_UNSIGNED
										   : job->char_sign;
	if (abridges && !repeats_fit_char_sign(&worker->translator))
		return false;
	return sink->take(sink->context, unit, number, err);
}

/* Converts the unit that the worker's reader has open: abridged if that works, or else whole. */
static bool convert_open_unit(struct job *job, const struct unit_root *root, uint32_t number,
			      struct error *err)
{
	enum { MAX_ABRIDGED_SIZE = 1 << 30 }; /* keys keep offsets in 32 bits */
	struct translator *translator = &worker_of(job, number)->translator;
	const struct dwarf_unit *unit = root->context.unit;

	if (job->abridges && root->is_c && (size_t)(unit->end - unit->start) <= MAX_ABRIDGED_SIZE &&
	    unit->address_size == job->conversion->pointer_size &&
	    strcmp(text_of(job, root->producer), DEBUG_FILE_MARK) != 0 &&
	    translate_and_send(job, root, true, number, err)) {
		repeats_keep_shapes(translator);
		return true;
	}
	return translate_and_send(job, root, false, number, err);
}

static bool is_wanted(const struct job *job, const struct unit_root *root)
{
	return root->is_c || root->is_link_time ||
	       (job->conversion->keeps->other_languages && root->language != LANGUAGE_ASSEMBLER);
}

/* ---- Split units ---- */

struct split_search {
	struct unit_reader *reader;
	const struct unit_root *skeleton;
	const struct dwarf_unit *found;
};

static bool find_split_unit(void *context, const struct dwarf_file *dwarf)
{
	struct split_search *search = context;
	const uint32_t indexed = map_get(&dwarf->split_units, search->skeleton->split_id);
	/* Before DWARF 5, a .dwo file has the id in the root entry, not in the header. */
	const uint32_t unmarked = map_get(&dwarf->split_units, 0);
	struct unit_root root;
	struct error ignored;

	search->found = indexed ? &dwarf->units.items[indexed - 1] : NULL;
	if (!indexed && unmarked) {
		const struct dwarf_unit *unit = &dwarf->units.items[unmarked - 1];

		/* If it is damaged, reading it again will say how. */
		if (!unit_reader_open(search->reader, unit, search->skeleton, &root, &ignored) ||
		    root.split_id == search->skeleton->split_id)
			search->found = unit;
		unit_reader_forget(search->reader, dwarf);
	}
	return search->found;
}

static bool check_units(const struct job *job, const struct dwarf_file *dwarf, uint32_t worker,
			struct error *err)
{
	for (uint32_t i = 0; job->converter->use_libdwarf && i < dwarf->units.count; i++)
		if (!unit_reader_check(&worker_of(job, worker)->reader, &dwarf->units.items[i],
				       err))
			return locate_error(job, &dwarf->units.items[i], NO_NAME, err);
	return true;
}

static bool load_locations(const struct job *job, struct dwarf_file *dwarf, const struct elf *elf,
			   struct error *err)
{
	return !job->conversion->format->is_for_tracers || !dwarf->file ||
	       debug_sections_load_locations(&dwarf->sections, dwarf->file, elf, dwarf->is_split,
					     err);
}

static bool load_lines(const struct job *job, struct dwarf_file *dwarf, const struct elf *elf,
		       struct error *err)
{
	return !job->conversion->keeps->sources || !dwarf->file ||
	       debug_sections_load_lines(&dwarf->sections, dwarf->file, elf, err);
}

static bool convert_split_unit(struct job *job, const struct unit_root *skeleton, uint32_t worker,
			       struct unit_result *result, struct error *err)
{
	struct unit_reader *reader = &worker_of(job, worker)->reader;
	struct split_search search = {reader, skeleton, NULL};
	struct debug_file dwo = {0};
	struct unit_root root;

	/* GCC leaves such a file unrelocated. It would only have lent addresses to other units. */
	if (strstr(text_of(job, skeleton->split_name), ".ltrans.")) {
		losses_add(worker_of(job, worker)->translator.losses, LOSS_SYMBOL, NO_NAME,
			   "GCC cannot split the DWARF of LTO, so statics have no types; drop "
			   "-gsplit-dwarf");
		return true;
	}
	if (find_split_unit(&search, &job->package.dwarf))
		job->uses_package = true;
	else if (!open_split_file(
			 &dwo, job->conversion->input->file.path, text_of(job, skeleton->folder),
			 text_of(job, skeleton->split_name), find_split_unit, &search, err))
		return false;
	bool ok = load_locations(job, &dwo.dwarf, &dwo.elf, err) &&
		  check_units(job, &dwo.dwarf, worker, err) &&
		  (unit_reader_open(reader, search.found, skeleton, &root, err) ||
		   locate_error(job, search.found, NO_NAME, err));

	if (ok) {
		job->split_size += (uint64_t)(search.found->end - search.found->start);
		root.folder = root.folder ? root.folder : skeleton->folder;
		*result = (struct unit_result){.source = root.name,
					       .outcome = root.is_c ? C_SOURCE : OTHER_SOURCE};
		ok = !is_wanted(job, &root) || convert_open_unit(job, &root, worker, err);
	}
	unit_reader_forget(reader, &dwo.dwarf);
	debug_file_close(&dwo);
	return ok;
}

/* ---- The loops ---- */

/*
 * Units do not say how much of these sections is theirs, so now and then all is given back. Nor
 * does giving back each unit suffice, since a slower worker brings its neighbours in again.
 */
static void release_lists(const struct job *job, uint32_t unit)
{
	enum { UNITS_BETWEEN = 64 };
	static const enum debug_section lists[] = {
		DEBUG_INFO,	DEBUG_ABBREV, DEBUG_RNGLISTS,	 DEBUG_LOC,
		DEBUG_LOCLISTS, DEBUG_LINE,   DEBUG_STR_OFFSETS, DEBUG_ADDR};

	for (size_t i = 0; unit % UNITS_BETWEEN == UNITS_BETWEEN - 1 && i < COUNT_OF(lists); i++)
		file_release(job->dwarf.file, job->dwarf.sections.bytes[lists[i]]);
}

static bool convert_source_unit(void *context, uint32_t index, uint32_t worker, struct error *err)
{
	struct job *job = context;
	const struct dwarf_unit *unit = &job->dwarf.units.items[index];
	const struct bytes bytes = {unit->start, (size_t)(unit->end - unit->start)};
	struct unit_root root;

	progress_tell(job->conversion->progress, PROGRESS_ADVANCE, bytes.size);
	if (unit->is_type_unit ||
	    (index < job->conversion->is_skipped.count && job->conversion->is_skipped.items[index]))
		return true;
	if (!unit_reader_open(&worker_of(job, worker)->reader, unit, NULL, &root, err))
		return locate_error(job, unit, NO_NAME, err);
	if (root.split_name)
		return convert_split_unit(job, &root, worker, &job->results[index], err);
	if (root.tag == DW_TAG_partial_unit || !root.tag)
		return true;
	if (root.tag != DW_TAG_compile_unit) {
		error_format(err, "damaged DWARF: its root entry is not that of a unit");
		return locate_error(job, unit, NO_NAME, err);
	}
	job->results[index] = (struct unit_result){.source = root.name,
						   .outcome = root.is_c ? C_SOURCE : OTHER_SOURCE};
	const bool ok = !is_wanted(job, &root) || convert_open_unit(job, &root, worker, err);

	file_release(job->dwarf.file, bytes);
	release_lists(job, index);
	return ok;
}

/* Nothing says which source such a type came from, so it becomes a unit without a name. */
static bool convert_unreached_type_unit(void *context, uint32_t index, uint32_t worker,
					struct error *err)
{
	struct job *job = context;
	const struct dwarf_unit *unit = &job->current->units.items[job->unreached.items[index]];
	struct unit_root root;

	if (!unit_reader_open(&worker_of(job, worker)->reader, unit, NULL, &root, err))
		return locate_error(job, unit, NO_NAME, err);
	return !root.is_c || translate_and_send(job, &root, false, worker, err);
}

static bool convert_unreached_type_units(struct job *job, const struct dwarf_file *dwarf,
					 struct error *err)
{
	job->current = dwarf;
	job->unreached.count = 0;
	for (uint32_t i = 0; i < dwarf->units.count; i++) {
		const struct dwarf_unit *unit = &dwarf->units.items[i];

		if (unit->is_type_unit && !unit->is_reached &&
		    map_get(&dwarf->type_units, unit->signature) == i + 1)
			vec_push(&job->unreached, i);
	}
	return parallel_for(job->conversion->team, job->unreached.count,
			    convert_unreached_type_unit, job, err);
}

static bool load_files(struct job *job, struct error *err)
{
	const struct input *input = job->conversion->input;
	const bool is_separate = input->separate.file.path;
	const struct file *file = is_separate ? &input->separate.file : &input->file;
	const struct elf *elf = is_separate ? &input->separate.elf : &input->elf;
	const uint32_t worker = job->conversion->team.first;

	if (!dwarf_file_load(&job->dwarf, file, elf, false, err) ||
	    !load_locations(job, &job->dwarf, elf, err) || !load_lines(job, &job->dwarf, elf, err))
		return is_separate ? error_wrap(err, "%s", file->path) : false;
	if (!open_supplement(&job->supplement, &job->dwarf, elf, job->conversion->folders, err) ||
	    !load_lines(job, &job->supplement.dwarf, &job->supplement.elf, err))
		return false;
	if (job->supplement.file.path)
		job->dwarf.supplement = &job->supplement.dwarf;
	if (!open_package(&job->package, input->file.path, input->separate.file.path, err) ||
	    !load_locations(job, &job->package.dwarf, &job->package.elf, err))
		return false;
	return check_units(job, &job->dwarf, worker, err) &&
	       check_units(job, &job->supplement.dwarf, worker, err) &&
	       check_units(job, &job->package.dwarf, worker, err);
}

static bool prepare_step(void *context, uint32_t step, uint32_t worker, struct error *err)
{
	struct job *job = context;
	const struct conversion *conversion = job->conversion;
	const struct input *input = conversion->input;

	(void)worker;
	memory_expect((input->file.bytes.size + input->separate.file.bytes.size) / 4 /
		      conversion->team.size);
	if (step == 0)
		return load_files(job, err);
	if (input->has_deferred_symbols &&
	    !input_read_symbols(input, job->converter->strings, conversion->symtab, err))
		return false;
	symbol_names_init(&job->symbol_names, conversion->symtab, job->converter->strings);
	return true;
}

static bool prepare(struct job *job, struct error *err)
{
	enum { WORTH_A_THREAD = 1 << 21 };
	const struct team team = job->conversion->team;
	const struct input *input = job->conversion->input;
	const bool is_large =
		input->file.bytes.size + input->separate.file.bytes.size >= WORTH_A_THREAD;
	const bool ok =
		parallel_for(is_large ? team : team_of_one(team.first), 2, prepare_step, job, err);

	if (input->elf.header.e_type != ET_REL)
		file_release(&input->file, input->file.bytes);
	return ok;
}

static bool note_char_sign(void *context, struct unit *unit, uint32_t worker, struct error *err)
{
	struct job *job = context;

	(void)worker;
	(void)err;
	job->char_sign = graph_char_sign(
		&unit->graph, string_intern(job->converter->strings, "char"), unit->char_sign);
	return true;
}

/* Flags can set it against the machine's default, and a program's units nearly always agree. */
static bool find_char_sign(struct job *job, struct error *err)
{
	enum { MAX_UNITS = 64 };
	const uint32_t count = MIN(job->dwarf.units.count, (uint32_t)MAX_UNITS);
	bool ok = true;

	job->sink = (struct unit_sink){note_char_sign, job, false};
	for (uint32_t i = 0; ok && job->conversion->format->dialect.has_sun_spelling && count > 1 &&
			     i < count && !job->char_sign;
	     i++)
		ok = convert_source_unit(job, i, job->conversion->team.first, err);
	job->sink = job->conversion->sink;
	return ok;
}

static void count_type_unit_tags(struct job *job)
{
	struct unit_reader *reader = &worker_of(job, job->conversion->team.first)->reader;
	const struct dwarf_file *files[] = {&job->dwarf, &job->package.dwarf};

	for (size_t i = 0; i < COUNT_OF(files); i++)
		if (files[i]->type_unit_count &&
		    files[i]->units.count > files[i]->type_unit_count + 1)
			type_units_count_tags(reader, files[i], &job->type_unit_tags);
}

/* libdwarf is the reference, so it takes no short cut. Keys lack the facts about calls. */
static bool can_abridge(const struct job *job)
{
	const struct conversion *conversion = job->conversion;

	return (job->dwarf.units.count > 1 || conversion->is_module) &&
	       conversion->sink.reports_shapes && !job->type_unit_tags.count &&
	       !job->converter->use_libdwarf && !conversion->keeps->call_facts;
}

struct team converter_team(struct team team, uint64_t size)
{
	enum { FEW = 8, MANY = 16, BYTES_FOR_EACH = 16 << 20 };
	const uint64_t shares = size / BYTES_FOR_EACH;
	const uint64_t most = MAX(MAX(MIN(shares, (uint64_t)MANY), shares / 4), (uint64_t)FEW);

	return (struct team){team.first, (uint32_t)MIN(team.size, most)};
}

static struct team team_for_units(const struct job *job)
{
	const size_t size = job->dwarf.sections.bytes[DEBUG_INFO].size;

	/* A file of skeletons is small, whatever the size of its split units. */
	return job->abridges && size / 1024 >= job->dwarf.units.count
		       ? converter_team(job->conversion->team, size)
		       : job->conversion->team;
}

static void summarise(const struct job *job, struct conversion_summary *summary)
{
	summary->dwarf_size = job->split_size + job->dwarf.sections.bytes[DEBUG_INFO].size +
			      job->dwarf.sections.bytes[DEBUG_TYPES].size;
	for (uint32_t i = 0; i < job->dwarf.units.count; i++) {
		const struct unit_result *result = &job->results[i];

		summary->c_units += result->outcome == C_SOURCE;
		summary->other_units += result->outcome == OTHER_SOURCE;
		*map_at(&summary->sources,
			string_intern(job->converter->strings,
				      path_base_name(text_of(job, result->source)))) = true;
	}
}

bool convert_file(struct converter *converter, const struct conversion *conversion,
		  struct conversion_summary *summary, struct error *err)
{
	struct job job = {.converter = converter, .conversion = conversion};

	for (uint32_t i = 0; i < conversion->team.size; i++) {
		struct unit_reader *reader = &worker_of(&job, conversion->team.first + i)->reader;

		reader->abbrevs.reads_bodies = conversion->keeps->parameter_names;
		reader->takes_other_languages = conversion->keeps->other_languages;
		reader->uses_tape = conversion->is_module;
	}
	bool ok = prepare(&job, err);

	*summary = (struct conversion_summary){0};
	if (ok) {
		job.results = NEW(struct unit_result, job.dwarf.units.count);
		/* A module's names are read in no order, and each would wait for a cache miss. */
		if (conversion->is_module)
			bytes_warm(job.dwarf.sections.bytes[DEBUG_STR]);
		count_type_unit_tags(&job);
		job.abridges = can_abridge(&job);
		progress_tell(conversion->progress, PROGRESS_EXPECT,
			      job.dwarf.sections.bytes[DEBUG_INFO].size +
				      job.dwarf.sections.bytes[DEBUG_TYPES].size);
		ok = find_char_sign(&job, err) &&
		     parallel_for(team_for_units(&job), job.dwarf.units.count, convert_source_unit,
				  &job, err) &&
		     convert_unreached_type_units(&job, &job.dwarf, err) &&
		     (!job.uses_package ||
		      convert_unreached_type_units(&job, &job.package.dwarf, err));
		summarise(&job, summary);
	}
	for (uint32_t i = 0; i < conversion->team.size; i++)
		unit_reader_forget(&worker_of(&job, conversion->team.first + i)->reader, NULL);
	file_release(&conversion->input->file, conversion->input->file.bytes);
	free(job.results);
	map_free(&job.type_unit_tags);
	symbol_names_free(&job.symbol_names);
	vec_free(&job.unreached);
	debug_file_close(&job.package);
	debug_file_close(&job.supplement);
	dwarf_file_free(&job.dwarf);
	return ok || error_wrap(err, "%s", conversion->input->file.path);
}
