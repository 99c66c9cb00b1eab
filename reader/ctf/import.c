#include "reader/ctf/import.h"

#include "common/base/file.h"
#include "common/elf/elf_symbols.h"

struct import {
	const struct ctf_source *source;
	const struct ctf_dict *dict;
	struct unit *unit;
	struct map inherited; /* the parent's ids to the unit's */
	struct map listed;    /* names that the symbol tables gave a type */
};

/* ---- Types ---- */

/* The unit's id for one of the dictionary's. A parent's type is copied, its edges unchanged. */
static type_id adopt(struct import *import, type_id id)
{
	if (!id || ctf_owner(import->dict, id) == import->dict)
		return id & ~CHILD_TYPE;
	const struct graph *parent = &import->dict->parent->graph;
	const struct type *type = graph_type(parent, id);
	uint32_t *copy = map_at(&import->inherited, id);

	if (!*copy)
		*copy = graph_add_copy(&import->unit->graph, *type, graph_members(parent, type));
	return *copy;
}

static void adopt_all_edges(struct import *import)
{
	struct graph *graph = &import->unit->graph;

	for (type_id id = 1; id < graph->types.count; id++) {
		for (uint32_t edge = 0; edge < type_edge_count(graph_type(graph, id)); edge++) {
			const type_id target = adopt(import, *graph_edge(graph, id, edge));

			*graph_edge(graph, id, edge) = target;
		}
	}
}

static bool defines_name(const struct type *type)
{
	return type->name && type->kind != KIND_FORWARD && type->visibility != HIDDEN;
}

static void mark_shadows(const struct import *import)
{
	struct graph *graph = &import->unit->graph;
	const uint32_t own_count = import->dict->graph.types.count;
	struct map own = {0};

	for (type_id id = 1; id < graph->types.count; id++) {
		const struct type *type = graph_type(graph, id);

		if (!defines_name(type))
			continue;
		if (id < own_count)
			*map_at(&own, type_name_key(type)) = id;
		else if (map_get(&own, type_name_key(type)))
			graph_type(graph, map_get(&own, type_name_key(type)))->visibility =
				SHADOWING;
	}
	map_free(&own);
}

/* illumos writes `int:5` and FreeBSD `int bitfield`, or just `int` with fewer bits. */
static void recognise_bit_field(const struct strings *strings, struct type *type)
{
	const char *name = string_text(strings, type->name);
	const char *suffix = strrchr(name, ':');

	if (!suffix && text_ends_with(name, " bitfield"))
		suffix = strrchr(name, ' ');
	if (suffix)
		type->name = string_intern_sized(strings, name, (size_t)(suffix - name));
	if (suffix || (type->bits && type->bits < type->size * 8)) {
		type->flags = TYPE_BIT_FIELD;
		type->visibility = HIDDEN;
	}
}

/* In the Sun family the root bit only says that a type was met at the top level. */
static void normalise_sun(const struct import *import)
{
	struct graph *graph = &import->unit->graph;
	struct map defined = {0};

	EACH (type, &graph->types) {
		if (is_undefined_enum(type))
			*type = (struct type){.kind = KIND_FORWARD,
					      .encoding = KIND_ENUM,
					      .name = type->name,
					      .visibility = type->visibility};
		if (kind_has_tag(type->kind) && defines_name(type))
			*map_at(&defined, type_name_key(type)) = true;
	}
	EACH (type, &graph->types) {
		if (type->kind == KIND_INTEGER || type->kind == KIND_FLOAT ||
		    (type->kind == KIND_FORWARD && !map_get(&defined, type_name_key(type))))
			type->visibility = VISIBLE;
		if (type->kind == KIND_INTEGER)
			recognise_bit_field(import->source->strings, type);
	}
	map_free(&defined);
}

static bool bears_name(uint8_t kind)
{
	return kind <= KIND_FLOAT || (kind >= KIND_STRUCT && kind <= KIND_TYPEDEF);
}

static void normalise(const struct import *import)
{
	const bool is_sun = import->dict->image->layout->format != &format_gnu;

	EACH (type, &import->unit->graph.types) {
		if (!bears_name(type->kind))
			type->name = NO_NAME; /* GCC names a function's type after the function */
		if (!type->name)
			type->visibility = VISIBLE;
		for (uint32_t i = 0; type->kind == KIND_ENUM && i < type->count; i++)
			if ((int64_t)graph_members(&import->unit->graph, type)[i].value < 0)
				type->encoding = INTEGER_SIGNED;
		if (type->kind == KIND_FORWARD && !kind_has_tag(type->encoding))
			type->encoding = KIND_STRUCT;
		if (type->kind == KIND_INTEGER && !is_sun && type->visibility == HIDDEN)
			recognise_bit_field(import->source->strings, type);
	}
	if (is_sun)
		normalise_sun(import);
}

/* ---- Symbols ---- */

bool ctf_symbols_read(struct ctf_symbols *symbols, const struct ctf_container *container,
		      const struct strings *strings, struct error *err)
{
	const struct elf *elf = &container->elf;
	const struct elf_section *fullest = elf_fullest_symtab(elf);
	const struct elf_section *dynamic = elf_section_typed(elf, SHT_DYNSYM);

	*symbols = (struct ctf_symbols){0};
	if (!elf_read_symtab(elf, fullest, strings, &symbols->fullest, err) ||
	    !elf_read_symtab(elf, dynamic == fullest ? NULL : dynamic, strings, &symbols->dynamic,
			     err))
		return false;
	for (uint32_t i = 0; i < symbols->fullest.entries.count; i++) {
		const struct symtab_entry *entry = &symbols->fullest.entries.items[i];
		uint32_t *named = map_at(&symbols->first_named, entry->name);
		const bool is_shared = *named;

		if (!*named || (entry->linkage != LINKAGE_LOCAL && !entry->is_old_version))
			*named = i + 1;
		if (is_shared)
			*map_at(&symbols->shared_names, entry->name) = true;
		if (entry->file)
			*map_at(&symbols->first_named, map_pair(entry->file, entry->name)) = i + 1;
	}
	return true;
}

void ctf_symbols_free(struct ctf_symbols *symbols)
{
	symtab_free(&symbols->fullest);
	symtab_free(&symbols->dynamic);
	map_free(&symbols->first_named);
	map_free(&symbols->shared_names);
}

const struct symtab *ctf_slot_order(const struct ctf_symbols *symbols,
				    const struct ctf_container *container,
				    const struct ctf_image *image)
{
	const struct elf_section *section = ctf_image_symtab(container, image);

	if (!section || container->part_count > 1)
		return NULL;
	return section == elf_fullest_symtab(&container->elf) ? &symbols->fullest
							      : &symbols->dynamic;
}

static void add_symbol(struct import *import, struct unit_symbol symbol, type_id type)
{
	symbol.type = adopt(import, type);
	*map_at(&import->listed, symbol.name) = true;
	vec_push(&import->unit->symbols, symbol);
}

static struct unit_symbol describe(const struct symtab_entry *entry)
{
	return (struct unit_symbol){.name = entry->name,
				    .file = entry->file,
				    .size = entry->size,
				    .size_is_exact = true,
				    .kind = entry->kind,
				    .linkage = entry->is_old_version ? LINKAGE_INLINE
								     : entry->linkage};
}

/* CTF keeps only a symbol's name, so the rest is taken from the ELF file around it. */
static void add_named_symbol(struct import *import, struct ctf_entry named, enum symbol_kind kind)
{
	const struct ctf_source *source = import->source;
	const struct ctf_symbols *symbols = source->symbols;
	const char *file_name = path_base_name(string_text(source->strings, import->unit->name));
	const string_id file = string_find(source->strings, file_name, strlen(file_name));
	const uint32_t own = file ? map_get(&symbols->first_named, map_pair(file, named.name)) : 0;
	const uint32_t found = own ? own : map_get(&symbols->first_named, named.name);
	const bool is_linked =
		source->container->is_elf && (source->container->elf.header.e_type != ET_REL ||
					      source->container->part_count > 1);
	struct unit_symbol symbol = {.name = named.name, .kind = (uint8_t)kind};

	if (!named.type || !named.name)
		return;
	if (found) {
		symbol = describe(&symbols->fullest.entries.items[found - 1]);
		/* The linker's table tells of the definition that it kept, which may be another's.
		 */
		if (source->container->part_count > 1 && !own)
			symbol.linkage = LINKAGE_EXTERNAL;
		if (source->container->part_count > 1 ||
		    map_get(&symbols->shared_names, named.name)) {
			symbol.size = 0;
			symbol.size_is_exact = false;
			symbol.file = own ? file : NO_NAME;
		}
	} else if (symbols->fullest.is_present && !is_linked) {
		symbol.linkage = LINKAGE_DECLARED;
	} else {
		symbol.linkage = import->dict->is_child ? LINKAGE_INLINE : LINKAGE_EXTERNAL;
	}
	add_symbol(import, symbol, named.type);
}

static uint32_t count_slots(const struct symtab *order, enum symbol_kind kind)
{
	uint32_t count = 0;

	EACH (entry, &order->entries)
		count += entry->has_slot && entry->kind == kind;
	return count;
}

/*
 * GNU tables may stop at the last typed symbol. Sun's have every slot, and perhaps padding: if
 * not, a linker has copied the section from an object, and the symbol table is another.
 */
static bool slots_fit(const struct ctf_dict *dict, const struct symtab *order,
		      enum symbol_kind kind)
{
	const uint32_t slots = count_slots(order, kind), written = dict->symbols[kind].count;

	if (written > slots)
		return written == slots + 1 && !vec_last(&dict->symbols[kind])->type;
	return written == slots || dict->image->layout->format == &format_gnu;
}

static void add_slots(struct import *import, enum symbol_kind kind)
{
	const struct ctf_dict *dict = import->dict;
	const struct ctf_source *source = import->source;
	const struct symtab *order =
		ctf_slot_order(source->symbols, source->container, dict->image);
	uint32_t slot = 0;

	if (!order || !slots_fit(dict, order, kind)) {
		for (; slot < dict->symbols[kind].count; slot++)
			if (dict->symbols[kind].items[slot].type)
				losses_add(source->losses, LOSS_SYMBOL, import->unit->name,
					   "%s %u of %s has no name without its symbol table",
					   kind == SYMBOL_DATA ? "object" : "function", slot,
					   string_text(source->strings, import->unit->name));
		return;
	}
	EACH (entry, &order->entries) {
		if (!entry->has_slot || entry->kind != kind || slot == dict->symbols[kind].count)
			continue;
		const type_id type = dict->symbols[kind].items[slot++].type;

		if (type)
			add_symbol(import, describe(entry), type);
	}
}

static enum symbol_kind kind_of_variable(const struct ctf_dict *dict, type_id id)
{
	const struct type *type = graph_type(&ctf_owner(dict, id)->graph, id & ~CHILD_TYPE);

	return type->kind == KIND_FUNCTION ? SYMBOL_FUNCTION : SYMBOL_DATA;
}

static void add_symbols(struct import *import)
{
	const struct ctf_dict *dict = import->dict;

	for (enum symbol_kind kind = 0; kind < SYMBOL_KIND_COUNT; kind++) {
		if (dict->is_indexed[kind]) {
			EACH (entry, &dict->symbols[kind])
				add_named_symbol(import, *entry, kind);
		} else if (dict->symbols[kind].count) {
			add_slots(import, kind);
		}
	}
	EACH (entry, &dict->variables)
		if (entry->type && !map_get(&import->listed, entry->name))
			add_named_symbol(import, *entry, kind_of_variable(dict, entry->type));
}

static string_id unit_name(const struct ctf_source *source, const struct ctf_dict *dict)
{
	const struct symtab *symtab = &source->symbols->fullest;

	if (dict->unit_name)
		return dict->unit_name;
	if (dict->is_child && dict->image->member_name)
		return string_intern(source->strings, dict->image->member_name);
	return symtab->files.count == 1 ? symtab->files.items[0] : NO_NAME;
}

void ctf_import(const struct ctf_source *source, const struct ctf_dict *dict, struct unit *unit)
{
	struct import import = {.source = source, .dict = dict, .unit = unit};
	struct graph *graph = &unit->graph;

	unit_reset(unit, unit_name(source, dict), dict->is_child ? UNIT_CHILD : UNIT_STORED);
	if (!unit->name) {
		unit->name = source->name;
		unit->is_nameless = true;
	}
	/* These dialects have kept `signed char` only where it is not `char`. */
	if (dict->image->layout->format != &format_gnu)
		unit->char_sign = CHAR_UNSIGNED;
	vec_assign(&graph->types, &dict->graph.types);
	vec_assign(&graph->members, &dict->graph.members);
	add_symbols(&import);
	if (dict->is_child)
		adopt_all_edges(&import);
	normalise(&import);
	if (dict->is_child)
		mark_shadows(&import);
	map_free(&import.inherited);
	map_free(&import.listed);
}
