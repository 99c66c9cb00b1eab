#include "reader/typing.h"

#include "common/elf/linux.h"

#define AMBIGUOUS UINT32_MAX

static const struct claim *claim_at(const struct typing *typing, uint32_t place)
{
	return place && place != AMBIGUOUS ? &typing->claims.items[place - 1] : NULL;
}

static const struct typed_symbol *symbol_of(const struct claim *claim)
{
	return claim ? claim->symbol : NULL;
}

#define EACH_CLAIM(claim, typing, name)                                                            \
	for (const struct claim *(claim) = claim_at(typing, map_get(&(typing)->by_name, name));    \
	     claim; (claim) = claim_at(typing, (claim)->next))

static bool is_of_kind(const struct claim *claim, const struct symtab_entry *entry)
{
	return entry->kind == ANY_KIND || entry->kind == claim->symbol->kind;
}

/* A later claim outranks an earlier one. */
static void add_claims(struct typing *typing, const symbol_list *table)
{
	for (uint32_t i = table->count; i-- > 0;) {
		const struct typed_symbol *symbol = &table->items[i];

		if (!symbol->name || !symbol->type)
			continue;
		uint32_t *best = symbol->entry ? symbol_index_at(&typing->by_slot, symbol->name,
								 symbol->entry->address)
					       : map_at(&typing->by_name, symbol->name);

		vec_push(&typing->claims, {symbol, *best});
		*best = typing->claims.count;
	}
}

/* A name stands for its default version, so an old one is known by the code that it aliases. */
static void note_aliases(struct typing *typing, const struct file_symbols *symbols)
{
	EACH (entry, &symbols->fullest.entries) {
		const uint32_t place = map_get(&typing->by_name, entry->name);

		if (!place || entry->is_thread_local ||
		    map_get(&symbols->shared_names, entry->name))
			continue;
		uint32_t *known = map_at(&typing->by_address, entry->address);
		const struct claim *other = claim_at(typing, *known);

		*known = !*known || (other &&
				     other->symbol->type == claim_at(typing, place)->symbol->type)
				 ? place
				 : AMBIGUOUS;
	}
}

/* A kernel outranks its modules, a parent its children, and any table the variable section. */
void typing_init(struct typing *typing, const struct types *types)
{
	const string_id kernel = string_intern(types->strings, LINUX_IMAGE_NAME);

	*typing = (struct typing){.types = types};
	for (int is_kernel = 0; is_kernel < 2; is_kernel++)
		for (enum table table = TABLE_COUNT; table-- > 0;)
			for (uint32_t i = types->dicts.count; i-- > 0;)
				if (types->dicts.items[i].is_selected &&
				    (types->dicts.items[i].name == kernel) == is_kernel)
					add_claims(typing, &types->dicts.items[i].tables[table]);
	note_aliases(typing, types->files.items->symbols);
}

void typing_free(struct typing *typing)
{
	vec_free(&typing->claims);
	map_free(&typing->by_name);
	symbol_index_free(&typing->by_slot);
	map_free(&typing->by_address);
}

const struct typed_symbol *typing_of_global(const struct typing *typing,
					    const struct symtab_entry *entry)
{
	const uint32_t slot = symbol_index_get(&typing->by_slot, entry->name, entry->address);

	if (slot || (entry->is_old_version && !entry->is_thread_local))
		return symbol_of(claim_at(
			typing, slot ? slot : map_get(&typing->by_address, entry->address)));
	EACH_CLAIM (claim, typing, entry->name)
		if (!entry->is_old_version && is_of_kind(claim, entry))
			return claim->symbol;
	return NULL;
}

const struct typed_symbol *typing_of_export(const struct typing *typing,
					    const struct exported *symbol)
{
	const struct symtab_entry entry = {.address = symbol->address,
					   .name = symbol->name,
					   .kind = symbol->kind == EXPORT_LABEL ? ANY_KIND
						   : symbol->kind == EXPORT_FUNCTION
							   ? SYMBOL_FUNCTION
							   : SYMBOL_DATA,
					   .is_thread_local = symbol->kind == EXPORT_THREAD,
					   .is_old_version = symbol->flags & EXPORT_OLD_VERSION};

	return typing_of_global(typing, &entry);
}

static const struct types_dict *dict_of(const struct typing *typing, const struct claim *claim)
{
	return &typing->types->dicts.items[claim->symbol->dict];
}

/* Statics that differ in type lie in their units' children, if the format has those. */
const struct typed_symbol *typing_of_static(const struct typing *typing,
					    const struct symtab_entry *entry, bool is_shared)
{
	const struct types *types = typing->types;
	const uint32_t slot = symbol_index_get(&typing->by_slot, entry->name, entry->address);
	const struct typed_symbol *any = NULL, *own = NULL;
	bool differ = false, own_differ = false;

	if (slot)
		return claim_at(typing, slot)->symbol;
	EACH_CLAIM (claim, typing, entry->name) {
		const char *unit = string_text(types->strings, dict_of(typing, claim)->name);

		if (!is_of_kind(claim, entry))
			continue;
		differ |= any && any->type != claim->symbol->type;
		any = any ? any : claim->symbol;
		if (entry->file && dict_of(typing, claim)->parent &&
		    member_name_fit(unit, string_text(types->strings, entry->file))) {
			own_differ |= own && own->type != claim->symbol->type;
			own = claim->symbol;
		}
	}
	if (own)
		return own_differ ? NULL : own;
	return differ || (is_shared && !types->format->has_archives) ? NULL : any;
}

const struct typed_symbol *typing_in_member(const struct typing *typing, string_id name,
					    string_id member)
{
	const struct typed_symbol *found = NULL;

	EACH_CLAIM (claim, typing, name) {
		if (typing->types->has_archive && dict_of(typing, claim)->name != member)
			continue;
		if (found && found->type != claim->symbol->type)
			return NULL;
		found = claim->symbol;
	}
	return found;
}
