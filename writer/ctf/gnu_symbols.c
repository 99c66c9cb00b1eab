/* GNU's symbol sections: the two symtypetabs, their indexes, and the variables. */
#include "common/elf/elf_symbols.h"
#include "writer/ctf/encoder.h"

static bool has_variables(const struct encoder *encoder)
{
	return !encoder->encoding->request->settings->no_variables;
}

/* DTrace types a kernel's symbols through the variable section alone. */
static bool has_symtypetabs(const struct encoder *encoder)
{
	return !encoder->encoding->request->settings->kernel;
}

#define SEVERAL_TYPES UINT32_MAX

/*
 * Asked for the type of an entry of .dynsym, libctf looks its name up in an index. So an index may
 * hold a name only if every entry of that name has its type. These do not:
 *
 *	int scale(int);			scale@V1, beside `double scale(double)` as scale@@V2
 *	static int read(void);		beside the `read` that the file imports
 *
 * This maps each name in .dynsym to the type of all its entries, or else to SEVERAL_TYPES.
 */
void note_dynamic_types(struct encoding *encoding, const struct elf_section *dynsym)
{
	const struct write_request *request = encoding->request;
	struct symbol_index types = {0};
	struct elf_symbols table;
	struct symtab symtab;
	struct error ignored; /* reading the slots meets it again */

	EACH (dict, &encoding->family->dicts)
		EACH (symbol, &dict->symbols)
			if (symbol->by_address)
				*symbol_index_at(&types, symbol->name, symbol->address) =
					symbol->type;
	if (elf_read_symtab(request->elf, dynsym, request->strings, &symtab, &ignored)) {
		EACH (entry, &symtab.entries) {
			const type_id type = symbol_index_get(&types, entry->name, entry->address);
			uint32_t *known = map_at(&encoding->dynamic_types, entry->name);

			*known = type && (!*known || *known == type) ? type : SEVERAL_TYPES;
		}
	}
	elf_symbols_open(&table, request->elf, dynsym);
	for (uint32_t index = 1; index < table.count; index++) {
		const struct elf_symbol symbol = elf_symbol_at(&table, index);
		const char *text = symbol.raw_section == SHN_UNDEF
					   ? bytes_string(table.names, symbol.name)
					   : NULL;
		const string_id name =
			text ? string_find(request->strings, text, strlen(text)) : NO_NAME;

		if (name && !map_get(&encoding->dynamic_types, name))
			*map_at(&encoding->dynamic_types, name) = SEVERAL_TYPES;
	}
	symtab_free(&symtab);
	symbol_index_free(&types);
}

static bool would_mislead(const struct encoder *encoder, const struct dict_symbol *symbol)
{
	const type_id type = map_get(&encoder->encoding->dynamic_types, symbol->name);

	return type && type != symbol->type;
}

static bool belongs_in_index(const struct encoder *encoder, const struct dict_symbol *symbol,
			     enum symbol_kind kind)
{
	return symbol->kind == kind && !symbol->is_yielding && !would_mislead(encoder, symbol);
}

/* What each form would cost for one table. */
struct costs {
	uint32_t slot_count; /* up to the last that is used */
	uint64_t indexed_size;
	bool indexed_loses, unindexed_loses;
	bool needs_slots; /* for an exported symbol, which outweighs any static */
};

static struct costs weigh_forms(const struct encoder *encoder, enum symbol_kind kind)
{
	const struct encoding *encoding = encoder->encoding;
	struct costs costs = {0};

	EACH (symbol, &encoder->dict->symbols) {
		if (symbol->kind != kind)
			continue;
		const uint32_t end = slots_end_of(&encoding->slots, symbol);

		costs.slot_count = MAX(costs.slot_count, end);
		costs.unindexed_loses |= !end;
		costs.needs_slots |= end && would_mislead(encoder, symbol);
		costs.indexed_loses |= symbol->is_outranked;
		if (symbol->by_name)
			costs.indexed_size += 8;
		if (symbol->by_name && !has_variables(encoder) && !encoding->external_strings.count)
			costs.indexed_size +=
				string_length(encoding->request->strings, symbol->name) + 1;
	}
	return costs;
}

/* Only .dynsym survives strip, so `auto` follows no other table. */
static bool should_index(const struct encoder *encoder, enum symbol_kind kind)
{
	const struct encoding *encoding = encoder->encoding;
	const struct settings *settings = encoding->request->settings;

	if (!encoding->slots.is_present)
		return true;
	const struct costs costs = weigh_forms(encoder, kind);

	/* Old and new readers would number the slots differently. */
	if (costs.slot_count > encoding->slots.undisputed[kind])
		return true;
	if (settings->symtypetab == SYMTYPETAB_UNINDEXED || costs.needs_slots)
		return false;
	return costs.unindexed_loses ||
	       (!costs.indexed_loses && costs.indexed_size <= 4 * (uint64_t)costs.slot_count);
}

struct dict index_exports_without_slots(const struct encoding *encoding)
{
	const struct encoder encoder = {.encoding = encoding,
					.dict = encoding->family->dicts.items};
	struct dict child = {.name = string_intern(encoding->request->strings, ".indexed"),
			     .first = encoding->family->graph.types.count};

	for (enum symbol_kind kind = 0; kind < SYMBOL_KIND_COUNT; kind++) {
		if (should_index(&encoder, kind))
			continue;
		EACH (symbol, &encoder.dict->symbols)
			if (symbol->by_name && belongs_in_index(&encoder, symbol, kind) &&
			    map_get(&encoding->dynamic_types, symbol->name) &&
			    !slots_end_of(&encoding->slots, symbol))
				vec_push(&child.symbols, *symbol);
	}
	return child;
}

static void report_if_lost(const struct encoder *encoder, const struct dict_symbol *symbol)
{
	const struct write_request *request = encoder->encoding->request;
	const bool is_indexed = encoder->is_indexed[symbol->kind];

	if (!symbol->is_outranked &&
	    ((is_indexed && belongs_in_index(encoder, symbol, symbol->kind)) ||
	     has_variables(encoder)))
		return;
	if (!is_indexed && slots_end_of(&encoder->encoding->slots, symbol))
		return;
	if (!symbol->is_copy)
		ledger_withdraw(request->ledger, SYMBOL_LOST);
	losses_add(request->losses, LOSS_SYMBOL, encoder->dict->unit_name, "'%s' %s",
		   string_text(request->strings, symbol->name),
		   symbol->is_outranked || is_indexed || symbol->is_yielding
			   ? "also names a symbol of another type"
			   : "has no slot in an unindexed table");
}

void prepare_gnu_symbols(struct encoder *encoder)
{
	for (enum symbol_kind kind = 0; kind < SYMBOL_KIND_COUNT; kind++)
		encoder->is_indexed[kind] = should_index(encoder, kind);
	EACH (symbol, &encoder->dict->symbols) {
		report_if_lost(encoder, symbol);
		if (symbol->by_name &&
		    (has_variables(encoder) || encoder->is_indexed[symbol->kind]))
			string_table_add(encoder->strings, symbol->name);
	}
}

typedef VEC(struct dict_symbol) symbol_list;

/* Readers search these tables by name, whether or not the header says that they are sorted. */
static symbol_list sort_by_name(const struct encoder *encoder)
{
	const struct string_table *table = encoder->strings;
	SCOPED uint32_t *by_rank = NEW(uint32_t, (size_t)table->names.count + 1);
	const struct dict_symbol *symbols = encoder->dict->symbols.items;
	symbol_list sorted = {0};

	for (uint32_t i = 0; i < encoder->dict->symbols.count; i++)
		if (symbols[i].by_name)
			by_rank[table->places.items[symbols[i].name].rank] = i + 1;
	for (uint32_t rank = 1; rank <= table->names.count; rank++)
		if (by_rank[rank])
			vec_push(&sorted, symbols[by_rank[rank] - 1]);
	return sorted;
}

static void put_table(struct encoder *encoder, const symbol_list *sorted, enum symbol_kind kind)
{
	if (encoder->is_indexed[kind]) {
		EACH (symbol, sorted)
			if (belongs_in_index(encoder, symbol, kind))
				put_id(encoder, symbol->type);
		return;
	}
	const uint32_t count = weigh_forms(encoder, kind).slot_count;
	SCOPED type_id *types = slots_fill(&encoder->encoding->slots, encoder->dict, kind, count);

	for (uint32_t slot = 0; slot < count; slot++)
		put_id(encoder, types[slot]);
}

void put_gnu_symbols(struct encoder *encoder)
{
	SCOPED symbol_list sorted = sort_by_name(encoder);

	for (enum symbol_kind kind = 0; kind < SYMBOL_KIND_COUNT; kind++) {
		begin_section(encoder, kind == SYMBOL_DATA ? SECTION_OBJECTS : SECTION_FUNCTIONS);
		if (has_symtypetabs(encoder))
			put_table(encoder, &sorted, kind);
	}
	for (enum symbol_kind kind = 0; kind < SYMBOL_KIND_COUNT; kind++) {
		begin_section(encoder,
			      kind == SYMBOL_DATA ? SECTION_OBJECT_INDEX : SECTION_FUNCTION_INDEX);
		EACH (symbol, &sorted)
			if (belongs_in_index(encoder, symbol, kind) && encoder->is_indexed[kind] &&
			    has_symtypetabs(encoder))
				put_name(encoder, symbol->name);
	}
	begin_section(encoder, SECTION_VARIABLES);
	for (uint32_t i = 0; has_variables(encoder) && i < sorted.count; i++) {
		put_name(encoder, sorted.items[i].name);
		put_id(encoder, sorted.items[i].type);
	}
}
