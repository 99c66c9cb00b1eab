#include <errno.h>

#include "common/elf/linux.h"
#include "lib/debug/debug.h"

/* The code at an IFUNC's address is its resolver. Debuggers learn its type from that one's result.
 */
static void describe_resolvers(struct debug_image *image, struct graph *graph)
{
	EACH (symbol, &image->symbols) {
		if (!symbol->type || symbol->elf.type != TYPE_IFUNC)
			continue;
		const type_id result =
			graph_add(graph, (struct type){.kind = KIND_POINTER, .ref = symbol->type});

		symbol->type =
			graph_add(graph, (struct type){.kind = KIND_FUNCTION, .ref = result});
		symbol->name = text_intern(image->strings, "%s.resolver",
					   string_text(image->strings, symbol->name));
	}
}

/* Debuggers tend to take the first type of a name, so a kernel's unit goes before its modules'. */
static void list_units(struct debug_image *image, const struct types *types)
{
	const string_id own = string_intern(types->strings, path_base_name(types->path));
	const string_id kernel = string_intern(types->strings, LINUX_IMAGE_NAME);
	SCOPED uint32_t *units = NEW(uint32_t, types->dicts.count);
	SCOPED __typeof__(image->units) sources = image->units;

	memset(&image->units, 0, sizeof image->units);
	for (int is_late = 0; is_late < 2; is_late++) {
		EACH (dict, &types->dicts) {
			const bool is_named = dict->name && (dict->parent || !types->has_archive);

			if ((dict->parent && dict->name != kernel) != is_late)
				continue;
			units[dict - types->dicts.items] = image->units.count;
			vec_push(&image->units, {is_named ? dict->name : own, dict->is_selected});
		}
	}
	EACH (source, &sources)
		vec_push(&image->units, *source);
	vec_reset(&image->type_units, types->graph.types.count);
	for (type_id id = 0; id < MIN(types->origins.count, types->graph.types.count); id++)
		if (types->origins.items[id].dict != NO_DICT)
			image->type_units.items[id] = units[types->origins.items[id].dict];
	EACH (symbol, &image->symbols)
		if (symbol->unit < types->dicts.count)
			symbol->unit = units[symbol->unit];
}

static bool describe(struct debug_image *image, struct types *types,
		     const struct debug_request *request, struct error *err)
{
	const struct opened_file *file = &types->files.items->opened;
	const struct bytes own_id = elf_build_id(&file->elf);
	const bool is_bare = !file->is_elf || elf_is_wrapped_archive(&file->elf);
	struct typing typing;

	if (types->is_library)
		return error_set(err, "%s: is a static library, which has no addresses",
				 types->path);
	if (is_bare && !request->symbols)
		return error_raise(err, ERROR_NO_SYMBOL_TABLE, "%s: has types, but no addresses",
				   types->path);
	if (request->build_id.size && (own_id.size || !is_bare) &&
	    !bytes_equal(own_id, request->build_id))
		return error_set(err, "%s: is of another build: its build id differs", types->path);
	EACH (dict, &types->dicts)
		if (dictionary_has_doubtful_arrays(dict->read))
			return error_set(
				err, "%s: " SUSPECT_ARRAYS_MESSAGE "; make its types from DWARF",
				types->path);
	if (!types_require_parents(types, err) ||
	    !(types_settle(types, DETAIL_ANNOTATED, err) || error_wrap(err, "%s", types->path)))
		return false;
	image->build_id = own_id.size ? own_id : request->build_id;
	image->elf = file->elf;
	if (request->symbols) {
		memset(&image->elf.sections, 0, sizeof image->elf.sections);
		memset(&image->elf.segments, 0, sizeof image->elf.segments);
	}
	typing_init(&typing, types);
	const bool ok = request->symbols ? symbol_list_read(image, request, &typing, err)
					 : own_symbols_read(image, &typing, err);
	bool has_typed = false;

	typing_free(&typing);
	EACH (symbol, &image->symbols)
		has_typed |= symbol->type != NO_TYPE;
	if (ok && !has_typed)
		warn_about(request->types.warnings, ERROR_INPUT, types->path,
			   "none of the symbols that it still lists has a type, so only the types "
			   "are there");
	describe_resolvers(image, &types->graph);
	list_units(image, types);
	return ok;
}

static bool has_real_dwarf(const char *path)
{
	const struct bytes mark = {(const uint8_t *)DEBUG_FILE_MARK, sizeof DEBUG_FILE_MARK};
	struct file file;
	struct elf elf = {0};
	struct error ignored;
	const bool is_debug_file = file_open(&file, path, &ignored) &&
				   elf_parse(&elf, file.bytes, &ignored) && elf_is_debug_file(&elf);
	const struct elf_section *comment = elf_section_named(&elf, ".comment");
	const bool is_ours = comment && bytes_equal(comment->bytes, mark);

	elf_close(&elf);
	file_close(&file);
	return is_debug_file && !is_ours;
}

static bool make_folders(char *path, struct error *err)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = 0;
		if (mkdir(path, 0777) != 0 && errno != EEXIST)
			return error_raise(err, ERROR_SYSTEM, "%s: %s", path, strerror(errno));
	}
	return true;
}

static bool save(const struct debug_image *image, const struct file *input,
		 const struct debug_request *request, struct error *err)
{
	SCOPED char *digits = build_id_digits(image->build_id);
	struct file source = {.path = input->path, .status = input->status};
	struct stat list;

	if (!request->output && !digits)
		return error_raise(err, ERROR_NO_BUILD_ID, "%s: has no build id", input->path);
	SCOPED char *path = request->output ? text_format("%s", request->output)
					    : build_id_path(request->folder, digits);

	if (file_has_path(input, path) ||
	    (request->symbols && paths_name_one_file(path, request->symbols)) ||
	    parent_is_among(path, request->types.parent, request->types.ancestors))
		return error_set(err, "%s: is an input, which the debug file would overwrite",
				 path);
	if (has_real_dwarf(path))
		return error_raise(err, ERROR_HAS_DEBUG_FILE,
				   "%s: is a debug file with the real DWARF, so it is kept", path);
	/* A running kernel's addresses are a secret, whatever the mode of /proc/kallsyms says. */
	source.status.st_mode = (source.status.st_mode | S_IWUSR) & 0666;
	if (request->symbols)
		source.status.st_mode &=
			stat(request->symbols, &list) == 0 && list.st_size && S_ISREG(list.st_mode)
				? list.st_mode | S_IWUSR
				: S_IRWXU;
	return (request->output || make_folders(path, err)) &&
	       debug_image_save(image,
				(struct output_request){path, CONTENT_DEBUG_DATA, &source, true},
				request->team, err);
}

bool debug_file_make(const struct debug_request *request, struct error *err)
{
	struct strings strings;
	struct types types;
	struct debug_image image = {.strings = &strings, .layout = &types.layout};

	strings_init(&strings);
	const bool ok = types_open(&types, &request->types, &strings, err) &&
			describe(&image, &types, request, err) &&
			save(&image, &types.files.items->opened.file, request, err);

	if (request->symbols)
		elf_close(&image.elf);
	vec_free(&image.type_units);
	vec_free(&image.units);
	vec_free(&image.symbols);
	types_free(&types);
	strings_free(&strings);
	return ok;
}
