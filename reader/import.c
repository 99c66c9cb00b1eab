#include "reader/import.h"

#include "common/model/layout.h"
#include "reader/symbols.h"

struct import {
	const struct dictionary *dict;
	const struct strings *strings;
	const struct file_symbols *symbols;
	const struct losses *losses;
	struct unit *unit;
	struct map inherited; /* the parent's ids to the unit's */
	struct map listed;    /* names that the symbol tables gave a type */
};

/* ---- Types ---- */

/* The unit's id for one of the dictionary's. A parent's type is copied, its edges unchanged. */
static type_id adopt(struct import *import, type_id id)
{
	if (!id || dictionary_owner(import->dict, id) == import->dict)
		return id & ~CHILD_TYPE;
	uint32_t *copy = map_at(&import->inherited, id);

	if (!*copy)
		*copy = graph_add_owned(&import->unit->graph, &import->dict->parent->graph, id,
					import->strings);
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

static void mark_shadows(const struct import *import)
{
	struct graph *graph = &import->unit->graph;
	const uint32_t own_count = import->dict->graph.types.count;
	SCOPED struct map own = {0};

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
}

/*
 * BTF does not say which types lie in a function. But a forward that stands beside a definition of
 * its name was not taken to mean that one, so the merger must not complete it:
 *
 *	struct node;  struct node *head;  void f(void) { struct node { int scratch; } n; }
 */
static void keep_forwards_apart(struct graph *graph)
{
	SCOPED struct map defined = {0};

	EACH (type, &graph->types)
		if (kind_is_record(type->kind) && type->name)
			*map_at(&defined, type_name_key(type)) = true;
	EACH (type, &graph->types)
		if (type->kind == KIND_FORWARD && map_get(&defined, type_name_key(type)))
			type->visibility = HIDDEN;
}

/* `gcc -gbtf` writes void for what BTF lacks, such as a vector. No member can be of that type. */
static void mend_void_members(const struct import *import)
{
	struct graph *graph = &import->unit->graph;
	struct gauge gauge = {.graph = graph, .pointer_size = 1};

	EACH (record, &graph->types) {
		for (uint32_t i = 0; kind_is_record(record->kind) && i < record->count; i++) {
			struct member *member = &graph_members(graph, record)[i];

			if (!type_is_void(graph_type(graph, gauge_resolve(&gauge, member->type))))
				continue;
			member->type = NO_TYPE;
			losses_add(import->losses, LOSS_TYPE, import->unit->name,
				   "%s of %s%s is void, so its type is unknown",
				   string_text(import->strings, member->name), type_keyword(record),
				   string_text(import->strings, record->name));
		}
	}
	gauge_free(&gauge);
}

/* ---- Symbols ---- */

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
	const struct opened_file *opened = import->dict->file;
	const struct file_symbols *symbols = import->symbols;
	const char *file_name = path_base_name(string_text(import->strings, import->unit->name));
	const string_id file = string_find(import->strings, file_name, strlen(file_name));
	const uint32_t own = file ? map_get(&symbols->first_named, map_pair(file, named.name)) : 0;
	const uint32_t found = own ? own : map_get(&symbols->first_named, named.name);
	const bool is_linked =
		opened->is_elf && (opened->elf.header.e_type != ET_REL || opened->part_count > 1);
	struct unit_symbol symbol = {.name = named.name, .kind = (uint8_t)kind};

	if (!named.type || !named.name)
		return;
	if (found) {
		symbol = describe(&symbols->fullest.entries.items[found - 1]);
		/* The linker's table tells of the definition that it kept, perhaps another's. */
		if (opened->part_count > 1 && !own)
			symbol.linkage = LINKAGE_EXTERNAL;
		if (opened->part_count > 1 || map_get(&symbols->shared_names, named.name)) {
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

static void add_slots(struct import *import, enum symbol_kind kind)
{
	const ctf_entries *slots = &import->dict->symbols[kind];
	const struct slot_order order = symbols_slot_order(import->symbols, import->dict, kind);

	for (uint32_t slot = 0; slot < slots->count; slot++) {
		if (!slots->items[slot].type)
			continue;
		if (slot_entry(order, slot))
			add_symbol(import, describe(slot_entry(order, slot)),
				   slots->items[slot].type);
		else
			losses_add(import->losses, LOSS_SYMBOL, import->unit->name,
				   "%s %u of %s has no name without its symbol table",
				   kind == SYMBOL_DATA ? "object" : "function", slot,
				   string_text(import->strings, import->unit->name));
	}
}

static enum symbol_kind kind_of_variable(const struct dictionary *dict, type_id id)
{
	return dictionary_type(dict, id)->kind == KIND_FUNCTION ? SYMBOL_FUNCTION : SYMBOL_DATA;
}

static bool has_unnamed_parameter(const struct dictionary *dict, type_id id)
{
	const struct type *type = dictionary_type(dict, id);

	return type->kind == KIND_FUNCTION && type->count &&
	       !graph_find_members(&dict->graph, type)->name;
}

/* pahole and GCC 12 call every function static, even one that is only declared. */
static void add_described_symbols(struct import *import)
{
	const struct dictionary *dict = import->dict;
	const struct file_symbols *symbols = import->symbols;
	bool tells_linkage = false;

	EACH (symbol, &dict->described)
		tells_linkage |=
			symbol->kind == SYMBOL_FUNCTION && symbol->linkage != LINKAGE_LOCAL;
	EACH (described, &dict->described) {
		struct unit_symbol symbol = *described;
		const uint32_t found = tells_linkage || symbol.kind != SYMBOL_FUNCTION
					       ? 0
					       : map_get(&symbols->first_named, symbol.name);

		if (found && !map_get(&symbols->shared_names, symbol.name) &&
		    symbols->fullest.entries.items[found - 1].linkage != LINKAGE_LOCAL)
			symbol.linkage = has_unnamed_parameter(dict, symbol.type)
						 ? LINKAGE_DECLARED
						 : LINKAGE_EXTERNAL;
		add_symbol(import, symbol, symbol.type);
	}
}

static void add_symbols(struct import *import)
{
	const struct dictionary *dict = import->dict;

	add_described_symbols(import);
	for (enum symbol_kind kind = 0; !dict->described.count && kind < SYMBOL_KIND_COUNT;
	     kind++) {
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

/* ---- Units ---- */

/* `sole_source` is the name in its symbol table, if that has just one. */
static void begin_unit(const struct dictionary *dict, string_id sole_source, struct unit *unit)
{
	const struct strings *strings = dict->file->request.strings;
	string_id name = dict->unit_name;

	if (!name && dict->is_child && dict->image->member_name)
		name = string_intern(strings, dict->image->member_name);
	unit_reset(unit, name ? name : sole_source, dict->is_child ? UNIT_CHILD : UNIT_STORED);
	if (!unit->name) {
		unit->name = string_intern(strings, dict->file->file.path);
		unit->is_nameless = true;
	}
	vec_assign(&unit->graph.types, &dict->graph.types);
	vec_assign(&unit->graph.members, &dict->graph.members);
}

bool import_unit(const struct dictionary *dict, const struct losses *losses, struct unit *unit,
		 struct error *err)
{
	struct import import = {.dict = dict,
				.strings = dict->file->request.strings,
				.losses = losses,
				.unit = unit};

	if (!reader_require_parent(dict, err) || !symbols_of(dict->file, &import.symbols, err))
		return false;
	const struct symtab *symtab = &import.symbols->fullest;

	begin_unit(dict, symtab->files.count == 1 ? symtab->files.items[0] : NO_NAME, unit);
	add_symbols(&import);
	if (dict->is_child)
		adopt_all_edges(&import);
	if (dict->image->format->keeps.all_types)
		keep_forwards_apart(&unit->graph);
	if (dict->image->format->dialect.gcc_mark == GCC_REPEATS_EMPTY_STRING)
		mend_void_members(&import);
	normalise_unit(unit, dict->image->format, import.strings);
	if (dict->is_child)
		mark_shadows(&import);
	if (dict->is_child && unit->is_from_sun && !unit->char_sign)
		unit->char_sign = sun_char_sign(&dict->parent->graph, import.strings);
	if (dictionary_has_doubtful_arrays(dict))
		losses_add(losses, LOSS_TYPE, unit->name, SUSPECT_ARRAYS_MESSAGE);
	if (dict->newer_count)
		losses_add(losses, LOSS_TYPE, unit->name,
			   "%u records are of kinds that are newer than this program, and are left "
			   "out",
			   dict->newer_count);
	map_free(&import.inherited);
	map_free(&import.listed);
	return true;
}
