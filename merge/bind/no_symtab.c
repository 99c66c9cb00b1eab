/* Without a symbol table, each name takes the definitions that a linker would have kept. */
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

void bind_without_symtab(struct binder *binder)
{
	struct map strongest = {0};

	for (candidate_id id = 1; id < binder->candidates.count; id++) {
		const struct unit_symbol *symbol = candidate_at(binder, id)->symbol;
		uint32_t *best = map_at(&strongest, symbol->name);

		*best = MAX(*best, strength(symbol));
	}
	for (candidate_id id = 1; id < binder->candidates.count; id++) {
		struct candidate *candidate = candidate_at(binder, id);
		const struct unit_symbol *symbol = candidate->symbol;
		uint32_t *best = map_at(&strongest, symbol->name);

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
	map_free(&strongest);
}
