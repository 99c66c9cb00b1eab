#include "lib/merge/coverage.h"

#include "common/format/format.h"
#include "convert/converter.h"

struct survey {
	const struct strings *strings;
	struct map sources, tags;
	bool has_nameless;
	struct coverage_gap *gaps; /* by worker */
};

static string_id base_name(const struct strings *strings, string_id path)
{
	return string_intern(strings, path_base_name(string_text(strings, path)));
}

static void widen(struct coverage_gap *gap, struct coverage_gap more, const struct strings *strings)
{
	if (more.count && (!gap->count || strcmp(string_text(strings, more.first),
						 string_text(strings, gap->first)) < 0))
		gap->first = more.first;
	gap->count += more.count;
}

/* Where dictionaries do not name their units, only a missing struct shows that one is not there. */
static bool is_missing(const struct survey *survey, const struct unit *unit)
{
	const string_id source = base_name(survey->strings, unit->name);

	if (map_get(&survey->sources, source) ||
	    !is_own_c_source(string_text(survey->strings, source)))
		return false;
	EACH (type, &unit->graph.types)
		if (kind_is_record(type->kind) && type->name &&
		    !map_get(&survey->tags, type_name_key(type)))
			return true;
	EACH (symbol, &unit->symbols)
		if (!survey->has_nameless && symbol->linkage != LINKAGE_DECLARED)
			return true;
	return false;
}

static bool note_unit(void *context, struct unit *unit, uint32_t worker, struct error *err)
{
	const struct survey *survey = context;

	(void)err;
	if (is_missing(survey, unit))
		widen(&survey->gaps[worker], (struct coverage_gap){1, unit->name}, survey->strings);
	return true;
}

static void survey_dwarf(struct survey *survey, const char *path, struct team team)
{
	const struct input_options options = {.folders.root = SYSTEM_DEBUG_ROOT};
	struct conversion_summary summary = {0};
	struct losses unreported;
	struct symtab symtab = {0};
	struct input input = {0};
	struct error ignored;

	losses_init(&unreported, survey->strings);
	if (file_open(&input.file, path, &ignored) &&
	    input_read_headers(&input, &options, survey->strings, &symtab, &ignored) &&
	    elf_has_dwarf(&input.elf)) {
		struct converter *converter =
			converter_new(survey->strings, &unreported, team, false);
		const struct conversion conversion = {.input = &input,
						      .symtab = &symtab,
						      .folders = &options.folders,
						      .pointer_size =
							      elf_target(&input.elf).pointer_size,
						      .format = &format_c,
						      .team = team,
						      .sink = {note_unit, survey, NULL}};

		convert_file(converter, &conversion, &summary, &ignored);
		converter_free(converter);
	}
	map_free(&summary.sources);
	symtab_free(&symtab);
	input_close(&input);
	losses_free(&unreported);
}

void find_coverage_gap(const char *path, const struct family *family,
		       const struct merge_summary *summary, const struct strings *strings,
		       struct team team, struct coverage_gap *gap)
{
	SCOPED struct coverage_gap *gaps = NEW(struct coverage_gap, team.first + team.size);
	struct survey survey = {.strings = strings, .gaps = gaps};

	EACH (name, &summary->unit_names) {
		survey.has_nameless |= !*name;
		*map_at(&survey.sources, base_name(strings, *name)) = true;
	}
	EACH (type, &family->graph.types)
		if (kind_is_record(type->kind))
			*map_at(&survey.tags, type_name_key(type)) = true;
	survey_dwarf(&survey, path, team);
	*gap = (struct coverage_gap){0};
	for (uint32_t worker = 0; worker < team.first + team.size; worker++)
		widen(gap, gaps[worker], strings);
	map_free(&survey.sources);
	map_free(&survey.tags);
}
