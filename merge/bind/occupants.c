/*
 * A symbol that no definition names may still lie exactly where one does: it is an alias, or its
 * name comes from an asm label or from objcopy. Where the linker folded several things to that
 * address, nothing tells which of them it stands for.
 */
#include "merge/bind/binder.h"

/* Patchable entries are a few instructions. Further in, an address is no evidence on its own. */
enum { MAX_PADDING = 64 };

/* An object of no size shares its address with the next, so the size is part of the key. */
static uint32_t sort_of(const struct symtab_entry *entry)
{
	return (uint32_t)entry->size << 2 | (uint32_t)entry->is_thread_local << 1 | entry->kind;
}

static void occupy(struct occupants *occupants, const struct binder *binder,
		   const struct symtab_entry *entry, candidate_id id, bool is_unnamed)
{
	const uint32_t found = symbol_index_get(&occupants->index, sort_of(entry), entry->address);

	if (!found)
		return;
	consider(binder, &occupants->all.items[found].choice, id, 1);
	occupants->all.items[found].is_unnamed |= is_unnamed;
}

static void add_unnamed(struct occupants *occupants, const struct binder *binder, candidate_id id)
{
	const struct candidate *candidate = candidate_at(binder, id);
	const struct unit_symbol *symbol = candidate->symbol;

	if (candidate->is_seen || candidate->whole != id || candidate->is_bound || !symbol->type)
		return;
	const struct extent *extent = extent_of(binder, candidate);

	if (!extent || is_derived_from(binder, extent, candidate) ||
	    candidate->address - extent->address >
		    (symbol->kind == SYMBOL_FUNCTION ? MAX_PADDING : 0))
		return;
	const struct symtab_entry *entry =
		entry_at(binder, binder->sorted.items[extent->first].entry);

	if (symbol->kind == SYMBOL_FUNCTION || (symbol->size && size_fits(binder, symbol, entry)))
		occupy(occupants, binder, entry, id, true);
}

void occupants_find(struct occupants *occupants, struct binder *binder)
{
	const struct merger *merger = binder->merger;

	vec_reset(&occupants->all, 1);
	EACH (id, &binder->open) {
		const struct symtab_entry *entry = entry_at(binder, *id);

		if (!entry->size || entry->is_indirect)
			continue;
		uint32_t *found =
			symbol_index_at(&occupants->index, sort_of(entry), entry->address);

		if (!*found) {
			*found = occupants->all.count;
			vec_extend(&occupants->all, (size_t)*found + 1);
		}
	}
	for (uint32_t i = binder->first_binding; i < merger->bindings.count; i++) {
		const struct binding *binding = &merger->bindings.items[i];

		if (!binding->entry->is_indirect)
			occupy(occupants, binder, binding->entry, binding->candidate, false);
	}
	extents_update(binder);
	for (candidate_id id = 1; id < binder->candidates.count; id++)
		add_unnamed(occupants, binder, id);
}

struct occupant occupant_of(const struct occupants *occupants, const struct binder *binder,
			    const struct symtab_entry *entry)
{
	const struct occupant occupant =
		occupants->all
			.items[symbol_index_get(&occupants->index, sort_of(entry), entry->address)];
	const char *name = entry_name(binder, entry);

	/* A suffix such as .isra or .cold marks code whose signature is not that of the source. */
	if (entry->is_indirect ||
	    (!occupant.is_unnamed && entry->has_suffix && !symbol_is_renamed(name)))
		return (struct occupant){0};
	return occupant;
}

void occupants_free(struct occupants *occupants)
{
	symbol_index_free(&occupants->index);
	vec_free(&occupants->all);
}
