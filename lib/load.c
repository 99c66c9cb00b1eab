#include "lib/load.h"

#include "common/elf/linux.h"
#include "convert/converter.h"
#include "merge/merger.h"

/* What the DWARF of one file tells beside its types. */
struct file_facts {
	struct merged_dwarf *dwarf;
	uint32_t image;
	atomic_bool is_unsure; /* some of its code has no description, though it is no assembler */
	bool has_c, names_sources;
};

/* The DWARF of some files, merged in memory. */
struct merged_dwarf {
	const struct strings *strings;
	const struct library_file *files;
	struct settings settings;
	struct kept_facts keeps;
	struct image *images;
	struct file_facts *facts;
	struct converter *converter;
	struct merger *merger;
	struct intern_pool sources; /* pairs of a type_digest() and a file */
	struct intern_pool notes;   /* an image, an address, and 1 + an alignment */
	struct family family;
	bool has_c;
	struct error missing; /* why the first file has no DWARF, if it once had or should have */
};

static bool take_unit(void *context, struct unit *unit, uint32_t worker, struct error *err)
{
	struct file_facts *facts = context;
	struct merged_dwarf *dwarf = facts->dwarf;

	EACH (source, &unit->sources) {
		const uint64_t pair[2] = {
			type_digest(&unit->graph, graph_type(&unit->graph, source->type)),
			source->file};

		intern(&dwarf->sources, pair, sizeof pair);
	}
	EACH (note, &unit->notes) {
		const uint64_t record[3] = {facts->image, note->address, 1U + note->alignment};

		intern(&dwarf->notes, record, sizeof record);
	}
	if (unit->has_only_lines)
		facts->is_unsure = true;
	return merger_add(dwarf->merger, facts->image, unit, worker, err);
}

/*
 * Whether some source was compiled without -g. An empty one has no unit either, so where there is
 * also assembler to explain the symbols that have no type, it must have left a static.
 */
static bool lacks_a_unit(const struct strings *strings, const struct symtab *symtab,
			 const struct conversion_summary *converted)
{
	SCOPED struct map has_statics = {0};

	EACH (entry, &symtab->entries)
		if (entry->linkage == LINKAGE_LOCAL)
			*map_at(&has_statics, entry->file) = true;
	EACH (file, &symtab->files) {
		const char *name = string_text(strings, *file);

		if (!map_get(&converted->sources, *file) &&
		    (!converted->other_units || map_get(&has_statics, *file)) &&
		    (is_own_c_source(name) || text_ends_with(name, ".cc") ||
		     text_ends_with(name, ".cpp")))
			return true;
	}
	return false;
}

static bool open_image(struct merged_dwarf *dwarf, uint32_t image, struct input *input,
		       struct error *err)
{
	const struct input_options options = {
		.folders = dwarf->files[image].folders, .defers_symbols = true, .unpacks = true};

	*input = (struct input){0};
	return file_open(&input->file, dwarf->files[image].path, err) &&
	       input_read_headers(input, &options, dwarf->strings, &dwarf->images[image].symtab,
				  err);
}

static bool convert_image(struct merged_dwarf *dwarf, uint32_t image, const struct input *input,
			  struct team team, struct error *err)
{
	struct file_facts *facts = &dwarf->facts[image];
	struct conversion_summary converted = {0};
	const struct conversion conversion = {.input = input,
					      .symtab = &dwarf->images[image].symtab,
					      .folders = &dwarf->files[image].folders,
					      .pointer_size = dwarf->settings.target.pointer_size,
					      .format = &format_c,
					      .keeps = &dwarf->keeps,
					      .team = team,
					      .sink = {take_unit, facts, true},
					      .is_module = image > 0};

	*facts = (struct file_facts){.dwarf = dwarf, .image = image};
	const bool ok = input->kind != INPUT_DWARF ||
			convert_file(dwarf->converter, &conversion, &converted, err);

	facts->has_c = converted.c_units;
	facts->names_sources = conversion.symtab->files.count;
	/* Linux has stubs that are stripped on purpose. */
	if (input->kind == INPUT_DWARF_MISSING || input->kind == INPUT_LTO ||
	    (!elf_section_named(&input->elf, LINUX_EXPORTS) &&
	     lacks_a_unit(dwarf->strings, conversion.symtab, &converted)))
		facts->is_unsure = true;
	map_free(&converted.sources);
	return ok;
}

static bool convert_other_image(void *context, uint32_t index, uint32_t worker, struct error *err)
{
	struct input input;
	const bool ok = open_image(context, index + 1, &input, err) &&
			convert_image(context, index + 1, &input, team_of_one(worker), err);

	input_close(&input);
	return ok;
}

/* Nothing is written, so nothing that is lost on the way is reported. */
static bool merge_images(struct merged_dwarf *dwarf, const struct input *first, uint32_t count,
			 struct team team, struct error *err)
{
	struct merge_summary merged = {0};
	struct losses losses;

	losses_init(&losses, dwarf->strings);
	dwarf->settings.target = input_target(first, true);
	dwarf->settings.target.format = &format_c;
	dwarf->merger = merger_new(&(struct merge_request){.settings = &dwarf->settings,
							   .strings = dwarf->strings,
							   .losses = &losses,
							   .images = dwarf->images,
							   .image_count = count,
							   .team = team});
	dwarf->converter = converter_new(dwarf->strings, &losses, team, false);
	bool ok = convert_image(dwarf, 0, first, team, err) &&
		  parallel_for(team, count - 1, convert_other_image, dwarf, err);

	converter_free(dwarf->converter);
	dwarf->has_c = dwarf->facts->has_c;
	ok = ok && (!dwarf->has_c || merger_finish(dwarf->merger, &dwarf->family, &merged, err) ||
		    error_wrap(err, "%s", first->file.path));
	merger_free(dwarf->merger);
	merge_summary_free(&merged);
	losses_free(&losses);
	return ok;
}

/* `dwarf` has the fields up to `keeps`. Free it even after a failure. */
static bool read_dwarf(struct merged_dwarf *dwarf, uint32_t count, uint32_t threads,
		       struct error *err)
{
	SCOPED struct image *images = dwarf->images = NEW(struct image, count);
	struct input first;

	dwarf->facts = NEW(struct file_facts, count);
	intern_init(&dwarf->sources);
	intern_init(&dwarf->notes);
	const bool ok = open_image(dwarf, 0, &first, err) &&
			merge_images(dwarf, &first, count, (struct team){0, threads}, err);

	if (first.kind == INPUT_DWARF_MISSING || first.kind == INPUT_LTO)
		error_describe(&dwarf->missing, ERROR_NO_DWARF, "%s: has no DWARF, CTF or BTF%s%s",
			       dwarf->files->path,
			       *first.search_failure.message ? "; for a debug file, " : "",
			       first.search_failure.message);
	for (uint32_t i = 0; i < count; i++)
		symtab_free(&images[i].symtab);
	input_close(&first);
	return ok;
}

static void free_dwarf(struct merged_dwarf *dwarf)
{
	family_free(&dwarf->family);
	intern_free(&dwarf->sources);
	intern_free(&dwarf->notes);
	free(dwarf->facts);
}

bool load_types(struct types *types, const struct types_request *request,
		const struct load_request *loading, const struct strings *strings,
		struct error *err)
{
	const struct library_file file = {request->path, loading->folders, NO_NAME};
	struct merged_dwarf dwarf = {.strings = strings, .files = &file, .keeps = format_c.keeps};

	if (types_open(types, request, strings, err))
		return true;
	if (err->code != ERROR_NO_CTF || types->is_library || request->parent || request->format)
		return false;
	const struct error no_ctf = *err;
	bool ok = read_dwarf(&dwarf, 1, loading->threads, err);

	if (ok && !dwarf.has_c)
		*err = no_ctf;
	ok = ok && dwarf.has_c && types_adopt(types, request, &dwarf.family, err);
	free_dwarf(&dwarf);
	return ok;
}

/* ---- Interfaces ---- */

static void take_types(struct interface *interface, struct merged_dwarf *dwarf)
{
	struct symbol_index bound = {0};

	EACH (dict, &dwarf->family.dicts) {
		EACH (symbol, &dict->symbols) {
			type_id *type = symbol_index_at(&bound, symbol->name, symbol->address);

			/* One module's static may have the name and address of another's export. */
			*type = *type && symbol->linkage == LINKAGE_LOCAL ? *type : symbol->type;
		}
	}
	EACH (symbol, &interface->exports)
		symbol->type = symbol_index_get(&bound, symbol->name, symbol->address);
	for (uint32_t i = 0; i < intern_count(&dwarf->sources); i++) {
		uint64_t pair[2];

		memcpy(pair, intern_get(&dwarf->sources, i)->data, sizeof pair);
		vec_push(&interface->sources,
			 {pair[0], string_text(interface->strings, (string_id)pair[1])});
	}
	graph_free(&interface->graph);
	interface->graph = dwarf->family.graph;
	dwarf->family.graph = (struct graph){0};
	interface->knows |= KNOWS_WIDE_ENUMERATORS | KNOWS_CALL_FACTS | KNOWS_ALIGNED_VARIABLES |
			    KNOWS_PUBLIC_ENUMS | (interface->sources.count ? KNOWS_SOURCES : 0);
	symbol_index_free(&bound);
}

/* `images` tells which file each export is from. */
static void take_notes(struct interface *interface, const struct merged_dwarf *dwarf,
		       const index_list *images)
{
	struct symbol_index notes = {0};

	for (uint32_t i = 0; i < intern_count(&dwarf->notes); i++) {
		uint64_t record[3];

		memcpy(record, intern_get(&dwarf->notes, i)->data, sizeof record);
		uint32_t *note = symbol_index_at(&notes, (uint32_t)record[0], record[1]);

		*note = MAX(*note, (uint32_t)record[2]);
	}
	for (uint32_t i = 0; i < images->count; i++) {
		struct exported *symbol = &interface->exports.items[i];
		const uint32_t note = symbol_index_get(&notes, images->items[i], symbol->address);

		symbol->alignment = note && symbol->kind == EXPORT_DATA ? (uint8_t)(note - 1) : 0;
		if (!symbol->type && (note || dwarf->facts[images->items[i]].is_unsure))
			symbol->flags |= EXPORT_DESCRIBED;
		if (!dwarf->facts[images->items[i]].names_sources)
			symbol->flags |= EXPORT_UNTRACED;
	}
	symbol_index_free(&notes);
}

static bool read_exports(struct interface *interface, const struct library_file *source,
			 struct error *err)
{
	struct linked_elf linked;
	const bool ok = linked_elf_open(&linked, source->path, interface->strings, err) &&
			(elf_read_exports(&interface->exports, &linked.elf, &linked.dynamic,
					  source->module, interface->strings, err) ||
			 error_wrap(err, "%s", source->path));

	if (ok && !interface->knows) {
		interface->knows = KNOWS_SYMBOLS;
		interface->machine = linked.elf.header.e_machine;
		interface->pointer_size = elf_target(&linked.elf).pointer_size;
		interface->big_endian = linked.elf.big_endian;
		elf_read_calling_facts(&linked.elf, interface->calling_facts);
		interface->soname = linked.dynamic.soname;
		interface->versions = linked.dynamic.versions;
		interface->needed = linked.dynamic.needed;
		linked.dynamic.versions = linked.dynamic.needed = (index_list){0};
	}
	linked_elf_close(&linked);
	return ok;
}

/* To pass a stripped library on its symbols alone would be a false comfort. */
static bool take_stored_types(struct interface *interface, const struct merged_dwarf *dwarf,
			      const struct load_request *request, struct error *err)
{
	if (interface_read_stored(interface, request->warnings, err))
		return true;
	if (err->code != ERROR_NO_CTF)
		return false;
	*err = dwarf->missing;
	if (*err->message && interface->folder && interface->exports.count)
		warn_about(request->warnings, ERROR_NO_DWARF, interface->path,
			   "it has no DWARF, CTF or BTF");
	return !*err->message || interface->folder;
}

bool load_library(struct interface *interface, const struct library_file *files, uint32_t count,
		  const struct load_request *request, struct error *err)
{
	SCOPED VEC(struct library_file) exporters = {0};
	SCOPED index_list images = {0};

	for (uint32_t i = 0; i < count; i++) {
		if (!read_exports(interface, &files[i], err))
			return false;
		if (i && images.count == interface->exports.count)
			continue;
		while (images.count < interface->exports.count)
			vec_push(&images, exporters.count);
		vec_push(&exporters, files[i]);
	}
	struct merged_dwarf dwarf = {.strings = interface->strings,
				     .files = exporters.items,
				     .settings.keeps_own_definitions = true,
				     .keeps = format_c.keeps};

	dwarf.keeps.type_tags = false;
	dwarf.keeps.sources = request->needs_sources;
	dwarf.keeps.other_languages = true;
	bool ok = read_dwarf(&dwarf, exporters.count, request->threads, err);

	if (ok && dwarf.has_c)
		take_types(interface, &dwarf);
	ok = ok && (dwarf.has_c || take_stored_types(interface, &dwarf, request, err));
	if (ok)
		take_notes(interface, &dwarf, &images);
	free_dwarf(&dwarf);
	return ok;
}
