#include "lib/load.h"

#include "common/elf/ar.h"
#include "convert/converter.h"
#include "inspect/abi/policy.h"
#include "merge/merger.h"
#include "writer/file/output_file.h"

/* A file's DWARF, merged in memory. */
struct merged_dwarf {
	struct kept_facts keeps;
	struct merger *merger;
	struct intern_pool sources; /* pairs of a name_key() and a file */
	struct family family;
	bool has_c;
	bool is_missing; /* the file has lost its DWARF, or never had any for its C */
};

static bool take_unit(void *context, struct unit *unit, uint32_t worker, struct error *err)
{
	struct merged_dwarf *dwarf = context;

	EACH (source, &unit->sources) {
		const uint64_t pair[2] = {type_name_key(graph_type(&unit->graph, source->type)),
					  source->file};

		intern(&dwarf->sources, pair, sizeof pair);
	}
	return merger_add(dwarf->merger, 0, unit, worker, err);
}

/* Nothing is written, so nothing that is lost on the way is reported. */
static bool convert(struct merged_dwarf *dwarf, struct conversion conversion, struct image *image,
		    const struct strings *strings, struct error *err)
{
	struct settings settings = {.target = input_target(conversion.input, true)};
	struct conversion_summary converted = {0};
	struct merge_summary merged = {0};
	struct losses losses;

	losses_init(&losses, strings);
	conversion.format = settings.target.format = &format_c;
	conversion.keeps = &dwarf->keeps;
	conversion.pointer_size = settings.target.pointer_size;
	conversion.sink = (struct unit_sink){take_unit, dwarf, true};
	dwarf->merger = merger_new(&(struct merge_request){.settings = &settings,
							   .strings = strings,
							   .losses = &losses,
							   .images = image,
							   .image_count = 1,
							   .team = conversion.team});
	struct converter *converter = converter_new(strings, &losses, conversion.team, false);
	const bool ok =
		convert_file(converter, &conversion, &converted, err) &&
		(!converted.c_units || merger_finish(dwarf->merger, &dwarf->family, &merged, err) ||
		 error_wrap(err, "%s", conversion.input->file.path));

	dwarf->has_c = converted.c_units;
	converter_free(converter);
	merger_free(dwarf->merger);
	merge_summary_free(&merged);
	map_free(&converted.sources);
	losses_free(&losses);
	return ok;
}

/* `dwarf` has only `keeps` set. Free it even after a failure. */
static bool read_dwarf(struct merged_dwarf *dwarf, const char *path,
		       const struct load_request *request, const struct strings *strings,
		       struct error *err)
{
	const struct input_options options = {
		.folders = {request->debug_root ? request->debug_root : SYSTEM_DEBUG_ROOT,
			    request->debug_cache}};
	struct input input = {0};
	struct image image = {0};
	const struct conversion conversion = {.input = &input,
					      .symtab = &image.symtab,
					      .folders = &options.folders,
					      .team = {0, request->threads}};

	intern_init(&dwarf->sources);
	const bool ok =
		file_open(&input.file, path, err) &&
		input_read_headers(&input, &options, strings, &image.symtab, err) &&
		(input.kind != INPUT_DWARF || convert(dwarf, conversion, &image, strings, err));

	dwarf->is_missing = input.kind == INPUT_DWARF_MISSING || input.kind == INPUT_LTO;
	symtab_free(&image.symtab);
	input_close(&input);
	return ok;
}

static void free_dwarf(struct merged_dwarf *dwarf)
{
	family_free(&dwarf->family);
	intern_free(&dwarf->sources);
}

bool load_types(struct types *types, const struct types_request *request,
		const struct load_request *loading, const struct strings *strings,
		struct error *err)
{
	struct merged_dwarf dwarf = {.keeps = format_c.keeps};

	if (types_open(types, request, strings, err))
		return true;
	if (err->code != ERROR_NO_CTF || types->is_library || request->parent || request->format)
		return false;
	const struct error no_ctf = *err;
	bool ok = read_dwarf(&dwarf, request->path, loading, strings, err);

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

	EACH (dict, &dwarf->family.dicts)
		EACH (symbol, &dict->symbols)
			*symbol_index_at(&bound, symbol->name, symbol->address) = symbol->type;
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
	interface->knows |= KNOWS_WIDE_ENUMERATORS | KNOWS_CALL_FACTS |
			    (interface->sources.count ? KNOWS_SOURCES : 0);
	symbol_index_free(&bound);
}

static bool load_elf(struct interface *interface, const struct file *file,
		     const struct load_request *request, struct error *err)
{
	struct merged_dwarf dwarf = {.keeps = format_c.keeps};
	struct elf elf = {0};
	bool ok = (elf_parse(&elf, file->bytes, err) && exports_read(interface, &elf, err)) ||
		  error_wrap(err, "%s", file->path);

	elf_close(&elf);
	if (!ok)
		return false;
	dwarf.keeps.type_tags = false;
	dwarf.keeps.sources = request->needs_sources;
	ok = read_dwarf(&dwarf, file->path, request, interface->strings, err);
	if (ok && dwarf.has_c) {
		take_types(interface, &dwarf);
	} else if (ok && !interface_read_stored(interface, request->warnings, err)) {
		/* To pass a stripped library on its symbols alone would be a false comfort. */
		ok = err->code == ERROR_NO_CTF &&
		     (!dwarf.is_missing ||
		      error_raise(err, ERROR_NO_DWARF, "%s: has no DWARF, CTF or BTF", file->path));
	}
	free_dwarf(&dwarf);
	return ok;
}

bool load_interface(struct interface *interface, const struct load_request *request,
		    struct error *err)
{
	struct file file = {0};

	/* A baseline may come through a pipe, as from `git show`. */
	if (path_is_file(interface->path) && !file_open(&file, interface->path, err))
		return false;
	const bool is_text = !is_elf(file.bytes) && !is_ar(file.bytes) && !reader_knows(file.bytes);
	const bool ok = is_text ? baseline_read(interface, err)
			: is_elf(file.bytes) && content_kind_of(file.bytes) != CONTENT_TYPES
				? load_elf(interface, &file, request, err)
				: interface_read_stored(interface, request->warnings, err);

	file_close(&file);
	return ok && (is_text || !interface_finish(interface) ||
		      error_set(err, "%s: a type contains itself", interface->path));
}
