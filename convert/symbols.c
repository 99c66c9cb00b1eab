/* The functions and variables at a unit's file scope. */
#include "convert/translator.h"

enum { MAX_ORIGINS = 16 };

/* An entry together with what it inherits from its origins. */
struct description {
	string_id name;
	entry_ref type;
	entry_ref signature; /* the entry that has the source's parameters */
	entry_ref foreign;   /* an origin in another unit, where the chain was left */
	uint16_t flags;
};

static bool describe(struct translator *translator, struct entry entry,
		     struct description *description)
{
	enum { INHERITED = ENTRY_EXTERNAL | ENTRY_PROTOTYPED | ENTRY_LINKAGE_NAME };

	*description = (struct description){entry.name, entry.type, entry.position, 0, entry.flags};
	for (int steps = 0; entry.origin; steps++) {
		if (steps == MAX_ORIGINS)
			return error_set(translator->err,
					 "damaged DWARF: a symbol is its own origin");
		if (unit_reader_is_foreign(translator->reader, entry.origin)) {
			description->foreign = entry.origin;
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

/* Linkers put these in place of the address of what they discarded or folded. */
static bool is_tombstone(const struct translator *translator, uint64_t address)
{
	return address == 0 ||
	       address >= (translator->pointer_size == 8 ? UINT64_MAX : UINT32_MAX) - 1;
}

static enum linkage linkage_of(uint16_t flags, bool was_kept)
{
	if (flags & ENTRY_DECLARATION)
		return LINKAGE_DECLARED;
	if (!(flags & ENTRY_EXTERNAL))
		return LINKAGE_LOCAL;
	return was_kept ? LINKAGE_EXTERNAL : LINKAGE_INLINE;
}

static bool is_wanted(const struct translator *translator, const struct entry *entry,
		      const struct description *description)
{
	/* `int f();` says nothing of the parameters. */
	if (entry->tag == DW_TAG_subprogram && (entry->flags & ENTRY_DECLARATION) &&
	    !(description->flags & ENTRY_PROTOTYPED))
		return false;
	if (!translator->symbol_names->bits)
		return description->name && (entry->flags & ENTRY_LOCATED);
	return name_set_has(translator->symbol_names, description->name);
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

static type_id type_of(struct translator *translator, const struct entry *entry,
		       const struct description *description)
{
	if (entry->tag == DW_TAG_variable)
		return translate_reference(translator, description->type);
	const head_id head =
		unit_reader_load(translator->reader, description->signature, translator->err);

	translator->has_failed |= !head;
	return head ? translate_function(translator, head) : NO_TYPE;
}

static void add_symbol(struct translator *translator, const struct unit_root *root,
		       struct entry entry, bool has_types)
{
	struct description description;

	if (!describe(translator, entry, &description)) {
		translator->has_failed = true;
		return;
	}
	if (!description.foreign && !is_wanted(translator, &entry, &description))
		return;
	const bool is_discarded =
		(entry.flags & ENTRY_ADDRESSED) && is_tombstone(translator, entry.value);
	struct unit_symbol symbol = {
		.origin = description.foreign ? description.foreign : entry.position,
		.name = description.name,
		.kind = entry.tag == DW_TAG_variable ? SYMBOL_DATA : SYMBOL_FUNCTION,
		.linkage = (uint8_t)linkage_of(description.flags,
					       (entry.flags & ENTRY_LOCATED) && !is_discarded),
		.has_address = (entry.flags & ENTRY_ADDRESSED) && !is_discarded,
	};

	symbol.address = symbol.has_address ? entry.value : 0;
	if (description.foreign) {
		if (symbol.has_address)
			vec_push(&translator->unit.symbols, symbol);
		return;
	}
	if (lacks_type(translator, root, &entry, &description, has_types)) {
		losses_add(translator->losses, LOSS_SYMBOL, translator->unit.name,
			   "the DWARF gives '%s' no type; compile with -g, not -g1",
			   string_text(translator->strings, symbol.name));
		return;
	}
	symbol.type = type_of(translator, &entry, &description);
	vec_push(&translator->unit.symbols, symbol);
	/* The symbol need not be at the start of the first range. */
	if (symbol.has_address && (entry.flags & ENTRY_SCATTERED)) {
		symbol.has_address = false;
		symbol.linkage = (uint8_t)linkage_of(description.flags, false);
		vec_push(&translator->unit.symbols, symbol);
	}
}

void translate_symbols(struct translator *translator, const struct unit_root *root, bool has_types)
{
	const struct unit_reader *reader = translator->reader;

	for (head_id id = 1; id < reader->scope_end && !translator->has_failed; id++) {
		const struct entry *entry = reader_head(reader, id);

		if (entry->tag == DW_TAG_subprogram || entry->tag == DW_TAG_variable)
			add_symbol(translator, root, *entry, has_types);
	}
	if (root->has_code && reader->scope_end == 1 &&
	    !strstr(string_text(translator->strings, root->producer), "GNU"))
		losses_add(translator->losses, LOSS_SYMBOL, translator->unit.name,
			   "the DWARF of %s has only line numbers; compile with -g",
			   string_text(translator->strings, translator->unit.name));
}
