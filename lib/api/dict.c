#include "lib/api/internal.h"

#include "common/base/hash.h"
#include "reader/symbols.h"

type_id dict_valid(const ctfkit_dict *dict, type_id id)
{
	const bool exists =
		(id & ~CHILD_TYPE) < dictionary_owner(dict->read, id)->graph.types.count &&
		(dict->read->is_child || !(id & CHILD_TYPE));

	return exists ? id : NO_TYPE;
}

type_id dict_unwrap(const ctfkit_dict *dict, type_id id)
{
	while (kind_is_wrapper(dict_type(dict, id)->kind))
		id = dict_type(dict, id)->ref;
	return id;
}

/* ---- Names ---- */

static struct name_table table_for(size_t count)
{
	size_t size = 1;

	while (size <= count + count / 2)
		size *= 2;
	return (struct name_table){NEW(uint32_t, size), (uint32_t)(size - 1)};
}

static uint32_t *type_slot(const ctfkit_dict *dict, enum name_space space, const char *name)
{
	for (uint64_t at = hash_bytes(name, strlen(name));; at++) {
		uint32_t *slot = &dict->type_table.slots[at & dict->type_table.mask];
		const struct type *type = graph_type(&dict->read->graph, *slot);

		if (!*slot || (type_name_space(type) == space &&
			       strcmp(string_text(dict_strings(dict), type->name), name) == 0))
			return slot;
	}
}

static uint32_t *symbol_slot(const ctfkit_dict *dict, const char *name)
{
	for (uint64_t at = hash_bytes(name, strlen(name));; at++) {
		uint32_t *slot = &dict->symbol_table.slots[at & dict->symbol_table.mask];

		if (!*slot ||
		    strcmp(string_text(dict_strings(dict), dict->symbols.items[*slot].name),
			   name) == 0)
			return slot;
	}
}

type_id dict_type_named(const ctfkit_dict *dict, enum name_space space, const char *name)
{
	const uint32_t index = *type_slot(dict, space, name);

	return index ? dictionary_own_id(dict->read, index) : NO_TYPE;
}

uint32_t dict_symbol_named(const ctfkit_dict *dict, const char *name)
{
	return *symbol_slot(dict, name);
}

static bool can_be_found(const struct type *type)
{
	return type->name && type->visibility != HIDDEN;
}

static void index_types(ctfkit_dict *dict)
{
	const struct graph *graph = &dict->read->graph;
	size_t count = 0;

	EACH (type, &graph->types)
		count += can_be_found(type);
	dict->type_table = table_for(count);
	EACH (type, &graph->types) {
		if (!can_be_found(type))
			continue;
		uint32_t *slot = type_slot(dict, type_name_space(type),
					   string_text(dict_strings(dict), type->name));

		if (!*slot || graph_type(graph, *slot)->kind == KIND_FORWARD ||
		    is_undefined_enum(graph_type(graph, *slot)))
			*slot = (uint32_t)(type - graph->types.items);
	}
}

static void add_symbol(ctfkit_dict *dict, struct ctf_entry symbol, bool is_global)
{
	if (!symbol.name || !symbol.type)
		return;
	uint32_t *slot = symbol_slot(dict, string_text(dict_strings(dict), symbol.name));

	if (!*slot) {
		*slot = dict->symbols.count;
		vec_push(&dict->symbols, symbol);
	} else if (is_global) {
		dict->symbols.items[*slot] = symbol;
	}
}

/* A static must not answer for the global of its name, even one that has no type. */
static bool is_behind_global(const struct file_symbols *symbols, const struct symtab_entry *entry)
{
	const uint32_t first = map_get(&symbols->first_named, entry->name);

	return entry->linkage == LINKAGE_LOCAL && first &&
	       symbols->fullest.entries.items[first - 1].linkage != LINKAGE_LOCAL;
}

static bool add_symbols(ctfkit_dict *dict, enum symbol_kind kind, struct error *err)
{
	const struct dictionary *read = dict->read;
	const ctf_entries *entries = &read->symbols[kind];
	const struct file_symbols *symbols = NULL;
	struct slot_order order = {0};

	/* BTF states linkage itself. */
	if (read->described.count) {
		EACH (symbol, &read->described)
			if (symbol->kind == kind)
				add_symbol(dict, (struct ctf_entry){symbol->name, symbol->type},
					   symbol->linkage == LINKAGE_STRONG);
		return true;
	}
	if (entries->count && !read->is_indexed[kind]) {
		if (!symbols_of(read->file, &symbols, err))
			return false;
		order = symbols_slot_order(symbols, read, kind);
	}
	for (uint32_t i = 0; i < entries->count; i++) {
		const struct symtab_entry *entry = slot_entry(order, i);
		const struct ctf_entry symbol = {entry ? entry->name : entries->items[i].name,
						 entries->items[i].type};

		if (entry && symbols && is_behind_global(symbols, entry))
			continue;
		add_symbol(dict, symbol,
			   entry && entry->linkage != LINKAGE_LOCAL && !entry->is_old_version);
	}
	return true;
}

static bool index_symbols(ctfkit_dict *dict, struct error *err)
{
	const struct dictionary *read = dict->read;

	dict->symbol_table =
		table_for((size_t)read->symbols[SYMBOL_DATA].count +
			  read->symbols[SYMBOL_FUNCTION].count + read->variables.count);
	vec_push(&dict->symbols, {0});
	if (!add_symbols(dict, SYMBOL_DATA, err) || !add_symbols(dict, SYMBOL_FUNCTION, err))
		return false;
	dict->first_variable = dict->symbols.count;
	EACH (variable, &read->variables)
		add_symbol(dict, *variable, false);
	return true;
}

/* ---- The whole ---- */

static uint8_t pointer_size_of(const struct dictionary *read, const ctfkit_dict *parent)
{
	enum { USUAL = 8 };
	const uint8_t stated = read->file->target.pointer_size;

	return parent		    ? parent->layout.pointer_size
	       : read->pointer_size ? read->pointer_size
	       : stated		    ? stated
				    : USUAL;
}

static bool measure_types(ctfkit_dict *dict, struct error *err)
{
	SCOPED index_list order = {0};
	const type_id in_itself = layout_measure(&dict->layout);
	const type_id cycle =
		in_itself ? in_itself
			  : graph_order(dict->layout.graph, EDGES_IN_DECLARATORS, &order);

	return !cycle || error_set(err, "%s: is damaged: type %u is in a cycle that C cannot have",
				   dict->read->file->file.path, dict->read->id_base + cycle);
}

const ctfkit_dict *dict_make(ctfkit_file *file, const struct dictionary *read,
			     const ctfkit_dict *parent, struct error *err)
{
	if (!reader_require_parent(read, err))
		return NULL;
	ctfkit_dict *dict = NEW(ctfkit_dict, 1);
	struct graph *graph = &read->image->decoded->graph;

	*dict = (ctfkit_dict){.file = file,
			      .read = read,
			      .parent = parent,
			      .layout = {graph, parent ? &parent->layout : NULL,
					 pointer_size_of(read, parent), false, NULL}};
	normalise_types(graph, read->image->format, dict_strings(dict));
	if (!measure_types(dict, err))
		return NULL;
	index_types(dict);
	return index_symbols(dict, err) ? dict : NULL;
}
