#include "lib/merge/steps.h"

#include <fnmatch.h>

#include "common/base/hash.h"

static string_id base_name(const struct strings *strings, string_id path)
{
	return string_intern(strings, path_base_name(string_text(strings, path)));
}

static uint64_t unit_key(string_id name, uint64_t size)
{
	return hash_add(hash_add(0, name), size);
}

/* By unit_key(), but for `names`. */
struct tally {
	struct map units, operands;
	struct map names; /* of the units */
};

/* A skeleton's name is in its .dwo file, so it is known by its size alone. */
static uint64_t key_of_operand(const struct tally *tally, const struct operand *operand)
{
	const uint64_t key = unit_key(operand->files.items[0], operand->unit_size);

	return map_get(&tally->units, key) ? key : unit_key(NO_NAME, operand->unit_size);
}

static bool has_named_unit(const struct tally *tally, const struct operand *operand)
{
	return operand->files.count && map_get(&tally->names, operand->files.items[0]);
}

static void weigh_operand(struct linked_dwarf *dwarf, const struct inputs *inputs,
			  const struct tally *tally, struct operand *operand, doubt_list *doubts)
{
	const uint64_t key = operand->unit_size ? key_of_operand(tally, operand) : 0;
	const uint32_t units = operand->unit_size ? map_get(&tally->units, key) : 0;
	const bool is_there = operand->has_dwarf && (units || has_named_unit(tally, operand) ||
						     (operand->is_lto && dwarf->sources.count));

	if (operand->use == USE_NOTHING)
		return;
	if (operand->use == USE_CTF && units && units <= map_get(&tally->operands, key))
		return;
	if (is_there && (operand->use != USE_CTF || operand->unit_size || operand->is_lto)) {
		/* dwz, which runs last, shrinks every unit. */
		if (operand->unit_size && !units && !inputs->are_of_this_link &&
		    !operand_is_member(operand) && !dwarf->input->separate.file.path &&
		    !elf_section_named(&dwarf->input->elf, ".gnu_debugaltlink"))
			error_describe(vec_add(doubts), ERROR_STALE_OPERAND,
				       "%s is left out: its DWARF is not that which was linked",
				       operand->source->name);
		operand->use = USE_NOTHING;
		return;
	}
	dwarf->has_opaque_operand |=
		operand->use == USE_CTF && (!operand->is_object || !operand->files.count);
	EACH (file, &operand->files)
		if (operand->use == USE_CTF)
			*map_at(&dwarf->opaque_sources, *file) = true;
}

static bool is_from_toolchain(const char *source)
{
	static const char *const patterns[] = {"crt*",		"libgcc*",  "libgcov*",
					       "unwind-*",	"values-*", "common-crt.c",
					       "ignore_init.c", "gmon.c",   "init.c"};

	for (size_t i = 0; i < COUNT_OF(patterns); i++)
		if (fnmatch(patterns[i], source, 0) == 0)
			return true;
	return !is_own_c_source(source);
}

/* `named` has the sources that the DWARF has. The symbol table knows of the others. */
static void doubt_missing_sources(const struct linked_dwarf *dwarf, const struct inputs *inputs,
				  struct map *named, doubt_list *doubts)
{
	const struct strings *strings = inputs->opening.strings;
	const char *first = NULL;
	uint32_t count = 0;

	if (dwarf->has_opaque_operand || map_get(named, NO_NAME))
		return;
	EACH (operand, &inputs->all)
		EACH (file, &operand->files)
			*map_at(named, *file) = true;
	EACH (file, &dwarf->symtab->files)
		if (!(*map_at(named, *file))++ && !is_from_toolchain(string_text(strings, *file)) &&
		    !count++)
			first = string_text(strings, *file);
	if (count)
		error_describe(vec_add(doubts), ERROR_UNCONVERTED_UNITS,
			       "%s%s linked in, and neither an input nor the DWARF has the types",
			       first, count > 1 ? " and other sources were" : " was");
}

bool linked_dwarf_plan(struct linked_dwarf *dwarf, struct inputs *inputs, doubt_list *doubts,
		       struct error *err)
{
	const struct strings *strings = inputs->opening.strings;
	const struct input *input = dwarf->input;
	const bool is_separate = input->separate.file.path;
	const struct file *file = is_separate ? &input->separate.file : &input->file;
	struct tally tally = {0};

	if (!list_dwarf_sources(&dwarf->sources, file,
				is_separate ? &input->separate.elf : &input->elf, strings, err))
		return error_wrap(err, "%s", file->path);
	EACH (source, &dwarf->sources) {
		++*map_at(&tally.units, unit_key(base_name(strings, source->path), source->size));
		*map_at(&tally.names, base_name(strings, source->path)) = true;
	}
	EACH (operand, &inputs->all)
		if (operand->use == USE_CTF && operand->unit_size)
			++*map_at(&tally.operands, key_of_operand(&tally, operand));
	EACH (operand, &inputs->all)
		weigh_operand(dwarf, inputs, &tally, operand, doubts);
	EACH (source, &dwarf->sources) {
		const uint64_t key = unit_key(base_name(strings, source->path), source->size);
		const bool is_brought = map_get(&tally.units, key) <= map_get(&tally.operands, key);

		vec_extend(&dwarf->is_brought, (size_t)source->index + 1);
		dwarf->is_brought.items[source->index] = is_brought;
		dwarf->has_work |= source->may_be_c && !is_brought;
	}
	doubt_missing_sources(dwarf, inputs, &tally.names, doubts);
	map_free(&tally.units);
	map_free(&tally.operands);
	map_free(&tally.names);
	return true;
}

struct loading {
	const struct linked_dwarf *dwarf;
	const struct strings *strings;
	struct merger *merger;
};

static bool is_brought_after_all(const struct loading *loading, const struct unit *unit)
{
	const struct linked_dwarf *dwarf = loading->dwarf;

	if (!dwarf->has_opaque_operand &&
	    !map_get(&dwarf->opaque_sources, base_name(loading->strings, unit->name)))
		return false;
	EACH (symbol, &unit->symbols)
		if (symbol->linkage != LINKAGE_DECLARED && symbol->place != PLACE_DISCARDED &&
		    !map_get(&dwarf->described, symbol->name))
			return false;
	return true;
}

static bool take_unit(void *context, struct unit *unit, uint32_t worker, struct error *err)
{
	const struct loading *loading = context;

	return is_brought_after_all(loading, unit) ||
	       merger_add(loading->merger, 0, unit, worker, err);
}

bool linked_dwarf_load(const struct linked_dwarf *dwarf, struct run *run, struct merger *merger,
		       struct error *err)
{
	if (!dwarf->has_work)
		return true;
	struct loading loading = {dwarf, &run->strings, merger};
	struct converter *converter = converter_new(&run->strings, &run->losses, run->team, false);
	struct conversion_summary summary;
	const struct conversion conversion = {
		.input = dwarf->input,
		.symtab = dwarf->symtab,
		.folders = &(struct debug_folders){.root = SYSTEM_DEBUG_ROOT},
		.pointer_size = run->settings.target.pointer_size,
		.format = run->settings.target.format,
		.keeps = settings_keeps(&run->settings),
		.team = run->team,
		.sink = {take_unit, &loading, true},
		.is_skipped = dwarf->is_brought};
	const bool ok = convert_file(converter, &conversion, &summary, err);

	map_free(&summary.sources);
	converter_free(converter);
	return ok;
}

void linked_dwarf_free(struct linked_dwarf *dwarf)
{
	vec_free(&dwarf->sources);
	vec_free(&dwarf->is_brought);
	map_free(&dwarf->opaque_sources);
	map_free(&dwarf->described);
}
