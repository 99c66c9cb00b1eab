/*
 * The symbols of an ELF file, each with its type and its unit. A static goes to a unit for its
 * source, so that a debugger tells `'a.c'::count` from `'b.c'::count`. Nothing tells a global's
 * source, so it lies with its type.
 */
#include "common/base/inflate.h"
#include "lib/debug/debug.h"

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
	struct map children;	 /* a source's base name to 1 + its child's index, or NO_DICT */
	struct map source_units; /* a `file_run` to 1 + its unit */
	struct map has_types;	 /* units that are known to have been described */
	index_list doubtful;	 /* static data whose type may be only a namesake's */
};

static void index_children(struct table_reader *reader, const struct symtab *symtab)
{
	const struct types *types = reader->typing->types;
	SCOPED struct map seen = {0};

	EACH (dict, &types->dicts) {
		const char *name = path_base_name(string_text(types->strings, dict->name));
		const uint32_t index = (uint32_t)(dict - types->dicts.items);
		uint32_t *place = map_at(&reader->children, string_intern(types->strings, name));

		*place = *place || !dict->parent ? NO_DICT : index + 1;
		*map_at(&reader->has_types, index) = dict->parent != NULL;
	}
	EACH (file, &symtab->files)
		if ((*map_at(&seen, *file))++)
			*map_at(&reader->children, *file) = NO_DICT;
}

static void move_to_source(struct table_reader *reader, struct debug_symbol *symbol,
			   const struct symtab_entry *entry)
{
	const struct types *types = reader->typing->types;
	const uint32_t child = map_get(&reader->children, entry->file);
	uint32_t *place = map_at(&reader->source_units, entry->file_run);

	if (!*place && child && child != NO_DICT)
		*place = child;
	if (!*place) {
		vec_push(&reader->image->units, {entry->file, false});
		*place = types->dicts.count + reader->image->units.count;
	}
	symbol->unit = *place - 1;
}

static void give_static_type(struct table_reader *reader, struct debug_symbol *symbol,
			     const struct symtab_entry *entry)
{
	const struct types *types = reader->typing->types;
	const bool is_shared = map_get(&reader->name_counts, entry->name) > 1;
	const struct typed_symbol *typed = typing_of_static(reader->typing, entry, is_shared);

	debug_symbol_bind(symbol, typed, types);
	if (!symbol->type)
		return;
	if (entry->file && !types->dicts.items[typed->dict].parent)
		move_to_source(reader, symbol, entry);
	if (is_shared && !typed->entry && entry->kind == SYMBOL_DATA)
		vec_push(&reader->doubtful, reader->image->symbols.count);
	else if (!is_shared && entry->file)
		*map_at(&reader->has_types, symbol->unit) = true;
}

static void give_type(struct table_reader *reader, struct debug_symbol *symbol,
		      const struct symtab_entry *entry)
{
	const struct elf *elf = &reader->image->elf;
	const struct elf_section *section = elf_section_at(elf, symbol->elf.section);

	if (!entry->has_address || !section || !(section->header.sh_flags & SHF_ALLOC) ||
	    (entry->is_thread_local && elf->header.e_type == ET_REL))
		return;
	symbol->address = entry->address - section->base;
	symbol->name = entry->is_old_version ? symbol->elf.name : entry->name;
	if (entry->linkage == LINKAGE_LOCAL)
		give_static_type(reader, symbol, entry);
	else
		debug_symbol_bind(symbol, typing_of_global(reader->typing, entry),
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

bool own_symbols_read(struct debug_image *image, const struct typing *typing, struct error *err)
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
		index_children(&reader, own);
		add_symbols(&reader, &image->elf, own);
		map_clear(&reader.source_units);
		add_symbols(&reader, &inner, &more);
	}
	/* A source that was built without -g has no types, but may have a static of that name. */
	EACH (index, &reader.doubtful)
		if (!map_get(&reader.has_types, image->symbols.items[*index].unit))
			image->symbols.items[*index].type = NO_TYPE;
	vec_free(&reader.doubtful);
	map_free(&reader.has_types);
	map_free(&reader.source_units);
	map_free(&reader.children);
	symtab_free(&more);
	elf_close(&inner);
	file_close(&file);
	map_free(&reader.name_counts);
	map_free(&reader.sections);
	symbol_index_free(&reader.seen);
	elf_dynamic_free(&reader.dynamic);
	return ok || error_wrap(err, "%s", typing->types->path);
}
