/* For what no symbol table lists, each name takes the definitions that a linker would have kept. */
#include "merge/bind/binder.h"

/* Nothing outranks a local, or a symbol from a child, which may be one. */
static uint32_t strength(const struct unit_symbol *symbol)
{
	if (symbol->linkage == LINKAGE_LOCAL || symbol->linkage == LINKAGE_INLINE)
		return 0;
	const uint32_t linkage = MIN(symbol->linkage, (uint8_t)LINKAGE_EXTERNAL);
	/* A raw dictionary does not say what is only declared, but `extern int a[]` shows it. */
	const bool is_complete = symbol->kind == SYMBOL_FUNCTION || symbol->size;

	return 1 + 2 * linkage + is_complete;
}

/* Beside a table that lists some symbols, this is for the others that the inputs' CTF knows of. */
static bool is_unlisted(const struct binder *binder, const struct candidate *candidate)
{
	const struct merger *merger = binder->merger;

	/* BTF gives a variable's place, which only the table would tell. */
	return !candidate->is_bound && candidate->symbol->linkage != LINKAGE_DECLARED &&
	       merger->units.items[candidate->unit].role != UNIT_COMPILED &&
	       (candidate->symbol->kind == SYMBOL_FUNCTION ||
		!merger->request.settings->target.format->is_for_tracers);
}

/* The linker kept the first that it met, and nothing tells which that was. */
static void rule_out_weak_ties(const struct binder *binder, struct map *strongest)
{
	SCOPED struct map first = {0};

	for (candidate_id id = 1; id < binder->candidates.count; id++) {
		const struct unit_symbol *symbol = candidate_at(binder, id)->symbol;

		if (symbol->linkage != LINKAGE_WEAK ||
		    strength(symbol) != map_get(strongest, symbol->name))
			continue;
		candidate_id *other = map_at(&first, symbol->name);

		*other = *other ? *other : id;
		if (descriptions_agree(binder->merger, candidate_at(binder, *other)->symbol,
				       symbol))
			continue;
		*map_at(strongest, symbol->name) = UINT32_MAX;
		losses_add(binder->merger->request.losses, LOSS_AMBIGUOUS, NO_NAME,
			   "'%s' has weak definitions of different types",
			   string_text(binder->strings, symbol->name));
	}
}

void bind_without_symtab(struct binder *binder)
{
	SCOPED struct map strongest = {0};

	EACH (entry, &binder->symtab->entries)
		*map_at(&strongest, entry->name) = UINT32_MAX;
	for (candidate_id id = 1; id < binder->candidates.count; id++) {
		const struct unit_symbol *symbol = candidate_at(binder, id)->symbol;
		uint32_t *best = map_at(&strongest, symbol->name);

		*best = MAX(*best, strength(symbol));
	}
	if (binder->image->is_stripped)
		rule_out_weak_ties(binder, &strongest);
	for (candidate_id id = 1; id < binder->candidates.count; id++) {
		struct candidate *candidate = candidate_at(binder, id);
		const struct unit_symbol *symbol = candidate->symbol;
		uint32_t *best = map_at(&strongest, symbol->name);

		if (binder->symtab->is_present && !is_unlisted(binder, candidate))
			continue;
		if (!symbol->type && symbol->name)
			losses_add(binder->merger->request.losses, LOSS_SYMBOL,
				   binder->merger->units.items[candidate->unit].name,
				   NO_TYPE_MESSAGE, string_text(binder->strings, symbol->name));
		if (!symbol->type || candidate->whole != id || candidate->place == PLACE_REMADE ||
		    (strength(symbol) && strength(symbol) < *best))
			continue;
		candidate->is_bound = true;
		vec_push(&binder->merger->bindings, {.symbol = symbol, .unit = candidate->unit});
		if (symbol->linkage == LINKAGE_DECLARED)
			*best = UINT32_MAX; /* one declaration will do */
	}
}
