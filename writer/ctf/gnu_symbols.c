/* GNU's symbol sections: the two symtypetabs, their indexes, and the variables. */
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

static bool belongs_in_index(const struct dict_symbol *symbol, enum symbol_kind kind)
{
	return symbol->kind == kind && !symbol->is_yielding;
}

/* What each form would cost for one table. */
struct costs {
	uint32_t slot_count; /* up to the last that is used */
	uint64_t indexed_size;
	bool indexed_loses, unindexed_loses;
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
	if (settings->symtypetab == SYMTYPETAB_UNINDEXED)
		return false;
	return costs.unindexed_loses ||
	       (!costs.indexed_loses && costs.indexed_size <= 4 * (uint64_t)costs.slot_count);
}

static void report_if_lost(const struct encoder *encoder, const struct dict_symbol *symbol)
{
	const struct write_request *request = encoder->encoding->request;
	const bool is_indexed = encoder->is_indexed[symbol->kind];

	if (!symbol->is_outranked &&
	    ((is_indexed && !symbol->is_yielding) || has_variables(encoder)))
		return;
	if (!is_indexed && slots_end_of(&encoder->encoding->slots, symbol))
		return;
	if (!symbol->is_copy)
		ledger_withdraw(request->ledger, SYMBOL_LOST);
	losses_add(request->losses, LOSS_SYMBOL, encoder->dict->unit_name, "'%s' %s",
		   string_text(request->strings, symbol->name),
		   symbol->is_outranked || symbol->is_yielding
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
			if (belongs_in_index(symbol, kind))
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
	symbol_list sorted = sort_by_name(encoder);

	for (enum symbol_kind kind = 0; kind < SYMBOL_KIND_COUNT; kind++) {
		begin_section(encoder, kind == SYMBOL_DATA ? SECTION_OBJECTS : SECTION_FUNCTIONS);
		if (has_symtypetabs(encoder))
			put_table(encoder, &sorted, kind);
	}
	for (enum symbol_kind kind = 0; kind < SYMBOL_KIND_COUNT; kind++) {
		begin_section(encoder,
			      kind == SYMBOL_DATA ? SECTION_OBJECT_INDEX : SECTION_FUNCTION_INDEX);
		EACH (symbol, &sorted)
			if (belongs_in_index(symbol, kind) && encoder->is_indexed[kind] &&
			    has_symtypetabs(encoder))
				put_name(encoder, symbol->name);
	}
	begin_section(encoder, SECTION_VARIABLES);
	for (uint32_t i = 0; has_variables(encoder) && i < sorted.count; i++) {
		put_name(encoder, sorted.items[i].name);
		put_id(encoder, sorted.items[i].type);
	}
	vec_free(&sorted);
}
