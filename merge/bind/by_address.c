/* The surest rule: a definition of the symbol's name lies where the symbol does. */
#include "common/base/file.h"
#include "merge/bind/binder.h"

enum { LOOK_AHEAD = 32 };

/* Two pairs may share a key, so a chain's members are checked. */
static uint64_t key_of(string_id name, uint64_t address)
{
	return address ^ name * 0x9e3779b97f4a7c15U;
}

static void place_candidate(const struct binder *binder, struct map *placed, candidate_id id,
			    uint64_t address)
{
	struct candidate *candidate = candidate_at(binder, id);
	candidate_id *first = map_at(placed, key_of(candidate->symbol->name, address));

	candidate->next = *first;
	*first = id;
}

static bool lies_in(const struct candidate *candidate, const struct symtab_entry *entry)
{
	return candidate->symbol->kind == entry->kind &&
	       (candidate->place == PLACE_THREAD) == entry->is_thread_local &&
	       candidate->address - entry->address < MAX(entry->size, 1U);
}

static void mark_folded(const struct binder *binder, candidate_id first)
{
	for (candidate_id each = first; each; each = candidate_at(binder, each)->next)
		candidate_at(binder, each)->is_folded = true;
}

/*
 * lld and mold take the address from the DWARF of what they fold. If that bore the name of what
 * they kept, two symbols seem to be the one definition's.
 */
static void find_folded_statics(const struct binder *binder, const struct map *placed)
{
	struct map discarded = {0}, met = {0};

	EACH (candidate, &binder->candidates)
		if (candidate->place == PLACE_DISCARDED)
			*map_at(&discarded, candidate->symbol->name) = true;
	for (entry_id id = 0; discarded.count && id < binder->symtab->entries.count; id++) {
		const struct symtab_entry *entry = entry_at(binder, id);
		const candidate_id first =
			map_get(&discarded, entry->name) && !entry->is_versioned
				? map_get(placed, key_of(entry->name, entry->address))
				: NO_CANDIDATE;

		if (first && ++*map_at(&met, first) == 2)
			mark_folded(binder, first);
	}
	map_free(&discarded);
	map_free(&met);
}

/*
 * An object's CTF has no addresses, so its variable may be the one that lies where DWARF has
 * another.
 */
static void consider_stored(const struct binder *binder, const struct symtab_entry *entry,
			    struct choice *choice)
{
	const uint32_t score = choice->score;

	if (!score || entry->kind != SYMBOL_DATA ||
	    candidate_at(binder, choice->best)->symbol->linkage == LINKAGE_LOCAL)
		return;
	for (candidate_id each = map_get(&binder->stored_variables, entry->name); each;
	     each = candidate_at(binder, each)->next) {
		const struct unit_symbol *symbol = candidate_at(binder, each)->symbol;

		if (symbol->size == entry->size &&
		    (symbol->linkage == LINKAGE_STRONG || entry->linkage != LINKAGE_STRONG))
			consider(binder, choice, each, score + (symbol->linkage == LINKAGE_STRONG));
	}
}

static void list_stored_variables(struct binder *binder)
{
	map_clear(&binder->stored_variables);
	for (candidate_id id = 1; id < binder->candidates.count; id++) {
		struct candidate *candidate = candidate_at(binder, id);
		const struct unit_symbol *symbol = candidate->symbol;

		if (!symbol->size_is_exact || symbol->kind != SYMBOL_DATA ||
		    (symbol->linkage != LINKAGE_WEAK && symbol->linkage != LINKAGE_STRONG) ||
		    candidate->place)
			continue;
		candidate_id *first = map_at(&binder->stored_variables, symbol->name);

		candidate->next = *first;
		*first = id;
	}
}

/*
 * An overridden weak variable is given the chosen definition's address, so the size must tell them
 * apart.
 */
static void try_name(struct binder *binder, const struct map *placed, entry_id id, string_id name)
{
	const struct symtab_entry *entry = entry_at(binder, id);
	struct entry_state *state = &binder->states.items[id];
	const candidate_id first = map_get(placed, key_of(name, entry->address));
	struct choice choice = {0};
	uint32_t statics = 0;

	if (!first || (candidate_at(binder, first)->is_folded && entry->linkage == LINKAGE_LOCAL))
		return;
	for (candidate_id each = first; each; each = candidate_at(binder, each)->next) {
		struct candidate *candidate = candidate_at(binder, each);
		const struct unit_symbol *symbol = candidate->symbol;
		const bool is_static = symbol->linkage == LINKAGE_LOCAL;

		if (symbol->name != name || !lies_in(candidate, entry) ||
		    (is_static && candidate->is_folded))
			continue;
		candidate->is_seen = true;
		statics += is_static;
		if (entry->is_indirect)
			state->names_resolver = true;
		else if (is_static && entry->size == 1 && symbol->size > 1)
			candidate->place = PLACE_REMADE; /* by Clang, for the values 0 and 1 */
		else if (!size_fits(binder, symbol, entry))
			state->doubt = DOUBT_SIZE;
		else
			consider(binder, &choice, each,
				 1U + 2U * (symbol->size == entry->size) +
					 (is_static == (entry->linkage == LINKAGE_LOCAL)));
	}
	if (binder->stored_variables.count)
		consider_stored(binder, entry, &choice);
	if (statics > 1 && entry->linkage == LINKAGE_LOCAL)
		mark_folded(binder, first);
	else if (choice.is_tied)
		state->doubt = DOUBT_TIE;
	else if (choice.best)
		give_type(binder, id, choice.best, true);
}

/* Globals come in no order, so each would wait for a slot, a candidate and a symbol in turn. */
static void look_ahead(const struct binder *binder, const struct map *placed, uint32_t first)
{
	const uint32_t count = MIN(binder->open.count - first, (uint32_t)LOOK_AHEAD);
	const struct candidate *candidates[LOOK_AHEAD];

	for (uint32_t i = 0; i < count; i++) {
		const struct symtab_entry *entry = entry_at(binder, binder->open.items[first + i]);

		candidates[i] =
			candidate_at(binder, map_get(placed, key_of(entry->name, entry->address)));
		__builtin_prefetch(candidates[i]);
	}
	for (uint32_t i = 0; i < count; i++)
		__builtin_prefetch(candidates[i]->symbol);
}

static void match_placed(struct binder *binder, const struct map *placed)
{
	for (uint32_t i = 0; placed->count && i < binder->open.count; i++) {
		const entry_id id = binder->open.items[i];
		const struct symtab_entry *entry = entry_at(binder, id);

		if (i % LOOK_AHEAD == 0)
			look_ahead(binder, placed, i);
		if (!entry->has_address)
			continue;
		try_name(binder, placed, id, entry->name);
		if (!binder->states.items[id].is_typed && source_name(binder, entry) != entry->name)
			try_name(binder, placed, id, source_name(binder, entry));
	}
	close_typed(binder);
}

/* With Clang's CFI, `f` names a slot in a jump table, and the code is `f.cfi`. */
static void bind_jump_slots(struct binder *binder)
{
	SCOPED struct map bodies = {0};

	for (uint32_t i = binder->first_binding; i < binder->merger->bindings.count; i++) {
		const struct binding *binding = &binder->merger->bindings.items[i];

		if (binding->entry->name == binding->symbol->name)
			continue;
		const char *name = entry_name(binder, binding->entry);

		if (text_ends_with(name, ".cfi"))
			*map_at(&bodies, string_find(binder->strings, name, strlen(name) - 4)) =
				binding->candidate;
	}
	for (uint32_t i = 0; bodies.count && i < binder->open.count; i++) {
		const struct symtab_entry *entry = entry_at(binder, binder->open.items[i]);
		const candidate_id body = map_get(&bodies, entry->name);

		if (body && entry->kind == SYMBOL_FUNCTION &&
		    !binder->states.items[binder->open.items[i]].doubt)
			give_type(binder, binder->open.items[i], body, true);
	}
	close_typed(binder);
}

void bind_by_address(struct binder *binder)
{
	struct map placed = {0};

	map_reserve(&placed, MIN(binder->candidates.count, binder->open.count));
	for (candidate_id id = binder->candidates.count - 1; id > 0; id--) {
		const struct candidate *candidate = candidate_at(binder, id);

		if (candidate->symbol->type &&
		    (candidate->place == PLACE_STATIC || candidate->place == PLACE_THREAD))
			place_candidate(binder, &placed, id, candidate->address);
	}
	if (!placed.count) {
		map_free(&placed);
		return;
	}
	if (binder->has_stored_units)
		list_stored_variables(binder);
	find_folded_statics(binder, &placed);
	match_placed(binder, &placed);

	/* With patchable entries, the DWARF's address lies after the symbol's padding. */
	extents_update(binder);
	map_clear(&placed);
	for (candidate_id id = binder->candidates.count - 1; id > 0; id--) {
		const struct candidate *candidate = candidate_at(binder, id);
		const bool is_sought = candidate->symbol->kind == SYMBOL_FUNCTION &&
				       candidate->symbol->type && !candidate->is_seen;
		const struct extent *extent = is_sought ? extent_of(binder, candidate) : NULL;

		if (extent && extent->address != candidate->address)
			place_candidate(binder, &placed, id, extent->address);
	}
	match_placed(binder, &placed);
	map_free(&placed);
	bind_jump_slots(binder);
}
