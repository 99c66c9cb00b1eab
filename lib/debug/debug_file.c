#include <errno.h>

#include "common/base/inflate.h"
#include "common/elf/linux.h"
#include "lib/debug/debug.h"

/* ---- Symbols ---- */

void debug_symbol_bind(struct debug_symbol *symbol, const struct typed_symbol *typed,
		       const struct types *types)
{
	const bool is_code = symbol->elf.type == STT_FUNC || symbol->elf.type == TYPE_IFUNC;

	if (!typed || is_code != (types_resolve(types, typed->type)->kind == KIND_FUNCTION) ||
	    (!is_code && symbol->elf.size && types_size(types, typed->type) > symbol->elf.size))
		return;
	symbol->type = is_code ? types_bare(types, typed->type) : typed->type;
	symbol->unit = typed->dict;
	if (!is_code && !symbol->elf.size)
		symbol->elf.size = types_size(types, typed->type);
}

struct table_reader {
	struct debug_image *image;
	const struct typing *typing;
	struct map name_counts, sections; /* the image's sections by name */
	struct symbol_index seen;
	struct elf_dynamic dynamic;
};

static void give_type(const struct table_reader *reader, struct debug_symbol *symbol,
		      const struct symtab_entry *entry)
{
	const struct elf *elf = &reader->image->elf;
	const struct elf_section *section = elf_section_at(elf, symbol->elf.section);

	if (!entry->has_address || !section || !(section->header.sh_flags & SHF_ALLOC) ||
	    (entry->is_thread_local && elf->header.e_type == ET_REL))
		return;
	symbol->address = entry->address - section->base;
	symbol->name = entry->is_old_version ? symbol->elf.name : entry->name;
	debug_symbol_bind(symbol,
			  entry->linkage == LINKAGE_LOCAL
				  ? typing_of_static(reader->typing, entry,
						     map_get(&reader->name_counts, entry->name) > 1)
				  : typing_of_global(reader->typing, entry),
			  reader->typing->types);
}

/* `elf` is the image's own, or the one in its .gnu_debugdata, whose sections are numbered anew. */
static void add_symbols(struct table_reader *reader, const struct elf *elf,
			const struct symtab *symtab)
{
	const struct strings *strings = reader->image->strings;
	const struct elf_section *home = elf_fullest_symtab(elf);
	struct elf_symbols table;

	elf_symbols_open(&table, elf, home);
	for (uint32_t index = 1, next = 0; index < table.count; index++) {
		struct debug_symbol symbol = {.elf = elf_symbol_at(&table, index)};
		const struct elf_section *section = elf_section_at(elf, symbol.elf.section);
		const char *name = bytes_string(table.names, symbol.elf.name);
		const struct symtab_entry *entry =
			next < symtab->entries.count && symtab->entries.items[next].index == index
				? &symtab->entries.items[next++]
				: NULL;

		if (!name || (!section && symbol.elf.raw_section != SHN_ABS) ||
		    symbol.elf.type == STT_SECTION || (entry && entry->is_prefix))
			continue;
		symbol.elf.name = string_intern(strings, name);
		if (elf != &reader->image->elf) {
			if (!section ||
			    symbol_index_get(&reader->seen, symbol.elf.name, symbol.elf.value))
				continue;
			symbol.elf.section =
				map_get(&reader->sections, string_intern(strings, section->name));
		} else if (home->header.sh_type == SHT_DYNSYM) {
			*symbol_index_at(&reader->seen, symbol.elf.name, symbol.elf.value) = true;
		}
		/* Without its version it would pass for the default one. */
		if (entry && entry->is_old_version && index < table.versions.size / 2) {
			const uint64_t number = load_uint(table.versions.data + 2 * (size_t)index,
							  2, elf->big_endian);
			const string_id version =
				map_get(&reader->dynamic.defined_versions, number % VERSION_HIDDEN);

			symbol.elf.name =
				text_intern(strings, "%s@%s", name, string_text(strings, version));
		}
		if (entry)
			give_type(reader, &symbol, entry);
		vec_push(&reader->image->symbols, symbol);
	}
}

static bool read_own_symbols(struct debug_image *image, const struct typing *typing,
			     struct error *err)
{
	const struct symtab *own = &typing->types->files.items->symbols->fullest;
	const struct elf_section *packed = elf_section_named(&image->elf, ".gnu_debugdata");
	struct table_reader reader = {.image = image, .typing = typing};
	struct file file = {0};
	struct elf inner = {0};
	struct symtab more = {0};
	bool ok = elf_read_dynamic(&reader.dynamic, &image->elf, image->strings, err);

	if (ok && packed && !elf_section_typed(&image->elf, SHT_SYMTAB)) {
		file = file_borrow(packed->name, packed->bytes);
		ok = file_unpack(&file, err) &&
		     ((elf_parse(&inner, file.bytes, err) &&
		       elf_read_symtab(&inner, elf_fullest_symtab(&inner), image->strings, &more,
				       err)) ||
		      error_wrap(err, "%s", packed->name));
	}
	EACH (section, &image->elf.sections)
		*map_at(&reader.sections, string_intern(image->strings, section->name)) =
			elf_section_index(&image->elf, section);
	EACH (entry, &own->entries)
		++*map_at(&reader.name_counts, entry->name);
	EACH (entry, &more.entries)
		++*map_at(&reader.name_counts, entry->name);
	if (ok) {
		add_symbols(&reader, &image->elf, own);
		add_symbols(&reader, &inner, &more);
	}
	symtab_free(&more);
	elf_close(&inner);
	file_close(&file);
	map_free(&reader.name_counts);
	map_free(&reader.sections);
	symbol_index_free(&reader.seen);
	elf_dynamic_free(&reader.dynamic);
	return ok || error_wrap(err, "%s", typing->types->path);
}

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

/* ---- The whole ---- */

/* Debuggers tend to take the first type of a name, so a kernel's unit goes before its modules'. */
static void list_units(struct debug_image *image, const struct types *types)
{
	const string_id own = string_intern(types->strings, path_base_name(types->path));
	const string_id kernel = string_intern(types->strings, LINUX_IMAGE_NAME);
	SCOPED uint32_t *units = NEW(uint32_t, types->dicts.count);

	for (int is_late = 0; is_late < 2; is_late++) {
		EACH (dict, &types->dicts) {
			const bool is_named = dict->name && (dict->parent || !types->has_archive);

			if ((dict->parent && dict->name != kernel) != is_late)
				continue;
			units[dict - types->dicts.items] = image->units.count;
			vec_push(&image->units, {is_named ? dict->name : own, dict->is_selected});
		}
	}
	vec_reset(&image->type_units, types->graph.types.count);
	for (type_id id = 0; id < MIN(types->origins.count, types->graph.types.count); id++)
		if (types->origins.items[id].dict != NO_DICT)
			image->type_units.items[id] = units[types->origins.items[id].dict];
	EACH (symbol, &image->symbols)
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
					 : read_own_symbols(image, &typing, err);

	typing_free(&typing);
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
