/* The functions and variables at a unit's file scope. */
#include "convert/translate/translator.h"

enum { MAX_ORIGINS = 16 };

/* An entry together with what it inherits from its origins. */
struct description {
	string_id name;
	entry_ref type;
	entry_ref signature; /* the entry that has the source's parameters */
	entry_ref foreign;   /* an origin in another unit, where the chain was left */
	uint16_t flags;
	bool is_c;
};

static bool describe(struct translator *translator, struct entry entry,
		     struct description *description)
{
	enum { INHERITED = ENTRY_EXTERNAL | ENTRY_PROTOTYPED | ENTRY_LINKAGE_NAME };

	*description =
		(struct description){entry.name, entry.type, entry.position, 0, entry.flags, true};
	for (int steps = 0; entry.origin; steps++) {
		if (steps == MAX_ORIGINS)
			return error_set(translator->err,
					 "damaged DWARF: a symbol is its own origin");
		const struct unit_root *foreign =
			unit_reader_foreign_root(translator->reader, entry.origin);

		if (foreign) {
			description->foreign = entry.origin;
			description->is_c = foreign->is_c || foreign->tag == DW_TAG_partial_unit;
			break;
		}
		const head_id origin =
			unit_reader_find(translator->reader, entry.origin, translator->err);

		if (!origin)
			return false;
		entry = *reader_head(translator->reader, origin);
		if (!description->name || (entry.flags & ~description->flags & ENTRY_LINKAGE_NAME))
			description->name = entry.name;
		if (!description->type)
			description->type = entry.type;
		description->signature = entry.position;
		description->flags |= entry.flags & INHERITED;
	}
	return true;
}

static uint64_t start_of(const struct translator *translator, const struct entry *entry,
			 size_t range)
{
	if (entry->place != PLACE_STATIC && entry->place != PLACE_THREAD)
		return 0;
	return entry->flags & ENTRY_SCATTERED
		       ? translator->reader->range_starts.items[entry->value + range]
		       : entry->value;
}

/* Linkers put these in place of the address of what they discarded or folded. */
static bool is_tombstone(const struct translator *translator, enum place place, uint64_t address)
{
	const uint64_t minus_one = UINT64_MAX >> (64 - 8 * translator->reader->unit->address_size);

	return (place == PLACE_STATIC && address == 0) || address >= minus_one - 1;
}

static enum linkage linkage_of(uint16_t flags, enum place place)
{
	if (flags & ENTRY_DECLARATION)
		return LINKAGE_DECLARED;
	if (!(flags & ENTRY_EXTERNAL))
		return LINKAGE_LOCAL;
	return place == PLACE_NONE || place == PLACE_DISCARDED ? LINKAGE_INLINE : LINKAGE_EXTERNAL;
}

static bool is_lto(const struct translator *translator, const struct unit_root *root)
{
	return strstr(string_text(translator->strings, root->producer), " -flto");
}

/* Most functions are inlined away, and no symbol will ask for their types. */
static bool is_wanted(const struct translator *translator, const struct unit_root *root,
		      const struct entry *entry, const struct description *description)
{
	const bool is_declared = entry->flags & ENTRY_DECLARATION;

	/* `int f();` says nothing of the parameters. */
	if (!description->name || (entry->tag == DW_TAG_subprogram && is_declared &&
				   !(description->flags & ENTRY_PROTOTYPED)))
		return false;
	if (entry->place)
		return true;
	/* Under LTO another unit has the address, which may be that of a symbol of another name. */
	return translator->symbols->is_present &&
	       (symbol_names_has(translator->symbols, description->name) ||
		(!root->has_code && !is_declared && is_lto(translator, root)));
}

/* GCC names its options in the producer, unless it is told not to. */
static bool may_be_minimal(const char *producer)
{
	return strstr(producer, " -g1") || strstr(producer, " -ggdb1") ||
	       (strstr(producer, "GNU") && !strstr(producer, " -g"));
}

/* With -g1, entries have names and addresses only, so that every function reads as `void f()`. */
static bool lacks_type(const struct translator *translator, const struct unit_root *root,
		       const struct entry *entry, const struct description *description,
		       bool has_types)
{
	if (description->type || entry->tag == DW_TAG_variable)
		return !description->type;
	return !has_types && !(description->flags & ENTRY_PROTOTYPED) &&
	       (!(description->flags & ENTRY_EXTERNAL) ||
		may_be_minimal(string_text(translator->strings, root->producer)));
}

/* The entry with a function's parameters, which under LTO lies in another unit. */
static struct entry load_prototype(struct translator *translator, entry_ref ref)
{
	const head_id head = unit_reader_load(translator->reader, ref, translator->err);

	translator->has_failed |= !head;
	return *reader_head(translator->reader, head);
}

type_id translate_prototype(struct translator *translator, entry_ref ref)
{
	const struct entry prototype = load_prototype(translator, ref);

	return translator->has_failed ? NO_TYPE : translate_function(translator, &prototype);
}

static void give_type(struct translator *translator, const struct entry *entry,
		      const struct description *description, struct unit_symbol *symbol)
{
	const bool is_judged = translator->format->is_for_tracers &&
			       symbol->kind == SYMBOL_FUNCTION && symbol->place == PLACE_STATIC;
	struct entry prototype = {0};
	const bool may_repeat = translator->abridges && symbol->kind == SYMBOL_FUNCTION &&
				!entry->place && (entry->flags & ENTRY_DECLARATION) &&
				!entry->origin &&
				outline_peek(&translator->reader->outline, entry->position);

	if (symbol->kind == SYMBOL_FUNCTION && !may_repeat && (is_judged || !description->foreign))
		prototype =
			load_prototype(translator, description->foreign ? description->foreign
									: description->signature);
	if (is_judged && !translator->has_failed)
		symbol->passing = (uint8_t)judge_passing(
			translator, &(struct function){entry, symbol->address, &prototype,
						       !((description->flags | prototype.flags) &
							 ENTRY_EXTERNAL)});
	/* Under LTO the type comes from another unit, as the source has it. */
	if (description->foreign && symbol->passing == PASSING_RESTATED)
		symbol->passing = PASSING_ALTERED;
	if (description->foreign || translator->has_failed)
		return;
	symbol->type = symbol->kind == SYMBOL_DATA
			       ? translate_reference(translator, description->type)
		       : may_repeat ? translate_declared(translator, entry->position)
				    : translate_function(translator, &prototype);
	if (!translator_meets_tags(translator) || symbol->passing == PASSING_RESTATED)
		return;
	const type_id plain = symbol->type;

	/* Where GCC declares a variable first, the definition has its tags and any others. */
	if (symbol->kind == SYMBOL_DATA && entry->origin)
		symbol->type = annotate_symbol(translator, entry->position, plain);
	if (symbol->type == plain)
		symbol->type = annotate_symbol(translator, description->signature, plain);
}

/* A function's symbol may lie at the start of any of its ranges. */
static void add_ranges(struct translator *translator, const struct entry *entry,
		       struct unit_symbol symbol)
{
	vec_push(&translator->unit.symbols, symbol);
	symbol.is_fragment = true;
	for (size_t range = 1; symbol.place == PLACE_STATIC && range < entry->size; range++) {
		symbol.address = start_of(translator, entry, range);
		vec_push(&translator->unit.symbols, symbol);
	}
}

static void note_symbol(struct translator *translator, const struct unit_symbol *symbol,
			const struct entry *entry, const struct description *description)
{
	const entry_ref places[] = {entry->position, description->foreign ? description->foreign
									  : description->signature};
	uint64_t alignment = 0;

	for (size_t i = 0; symbol->kind == SYMBOL_DATA && i < COUNT_OF(places); i++)
		alignment |= unit_reader_facts(translator->reader, places[i], NULL).alignment;
	if (alignment || !symbol->type)
		vec_push(&translator->unit.notes, {symbol->address, alignment_code(alignment)});
}

static void add_symbol(struct translator *translator, const struct unit_root *root,
		       struct entry entry, bool has_types)
{
	struct description description;

	if (!describe(translator, entry, &description)) {
		translator->has_failed = true;
		return;
	}
	const bool is_c =
		description.foreign
			? description.is_c
			: root->is_c && !(translator->is_cxx &&
					  symbol_is_mangled(string_text(translator->strings,
									description.name)));

	if (!is_c && entry.place && translator->keeps->other_languages)
		vec_push(&translator->unit.notes, {start_of(translator, &entry, 0), 0});
	if (!is_c || (description.foreign ? !entry.place
					  : !is_wanted(translator, root, &entry, &description)))
		return;
	struct unit_symbol symbol = {
		.address = start_of(translator, &entry, 0),
		.origin = description.foreign ? description.foreign : entry.position,
		.name = description.foreign ? NO_NAME : description.name,
		.kind = entry.tag == DW_TAG_variable ? SYMBOL_DATA : SYMBOL_FUNCTION,
		.place = entry.place,
	};

	if (is_tombstone(translator, symbol.place, symbol.address)) {
		symbol.place = PLACE_DISCARDED;
		symbol.address = 0;
	}
	symbol.linkage = (uint8_t)linkage_of(description.flags, symbol.place);
	if (description.foreign || !lacks_type(translator, root, &entry, &description, has_types))
		give_type(translator, &entry, &description, &symbol);
	if (symbol.type || symbol.place)
		add_ranges(translator, &entry, symbol);
	if (symbol.place && translator->keeps->other_languages)
		note_symbol(translator, &symbol, &entry, &description);
}

void translate_symbols(struct translator *translator, const struct unit_root *root, bool has_types)
{
	const struct unit_reader *reader = translator->reader;

	for (head_id id = 1; id < reader->scope_end && !translator->has_failed; id++) {
		const struct entry *entry = reader_head(reader, id);

		if (entry->tag == DW_TAG_subprogram || entry->tag == DW_TAG_variable)
			add_symbol(translator, root, *entry, has_types);
	}
	translator->unit.has_only_lines =
		root->has_code && root->is_c && !reader->type_count &&
		!strstr(string_text(translator->strings, root->producer), "GNU");
	EACH (symbol, &translator->unit.symbols)
		translator->unit.has_only_lines &= !symbol->type;
	if (translator->unit.has_only_lines && reader->outline.marks.count == 1)
		losses_add(translator->losses, LOSS_SYMBOL, translator->unit.name,
			   "the DWARF of %s has only line numbers; compile with -g",
			   string_text(translator->strings, translator->unit.name));
}
