/* Gathers each image's candidates, and takes them through the rules. */
#include "merge/bind/binder.h"

void give_type(struct binder *binder, entry_id id, candidate_id chosen, bool is_certain)
{
	const struct symtab_entry *entry = entry_at(binder, id);
	const struct candidate *candidate = candidate_at(binder, chosen);

	candidate_at(binder, candidate->whole)->is_bound = true;
	binder->states.items[id].is_typed = true;
	vec_push(&binder->merger->bindings, {.entry = entry,
					     .symbol = candidate->symbol,
					     .candidate = chosen,
					     .unit = candidate->unit,
					     .by_address = is_certain});
	if (is_certain && entry->file_run && candidate->symbol->linkage == LINKAGE_LOCAL &&
	    candidate->symbol->name == entry->name)
		binder->run_units.items[entry->file_run] = candidate->unit + 1;
}

void close_typed(struct binder *binder)
{
	uint32_t kept = 0;

	EACH (id, &binder->open)
		if (!binder->states.items[*id].is_typed)
			binder->open.items[kept++] = *id;
	binder->open.count = kept;
}

/* Gives each address that LTO left in another unit to the description that it belongs to. */
static void lend_addresses(struct binder *binder)
{
	SCOPED struct map origins = {0};

	for (candidate_id id = 1; id < binder->candidates.count; id++)
		if (candidate_at(binder, id)->symbol->type)
			*map_at(&origins, candidate_at(binder, id)->symbol->origin) = id;
	for (candidate_id id = 1; id < binder->candidates.count; id++) {
		struct candidate *loan = candidate_at(binder, id);
		const candidate_id origin =
			loan->symbol->type ? NO_CANDIDATE : map_get(&origins, loan->symbol->origin);

		if (origin) {
			loan->symbol = candidate_at(binder, origin)->symbol;
			loan->unit = candidate_at(binder, origin)->unit;
		}
	}
}

/* In split DWARF, GCC gives a thread-local's address in the file in place of its offset. */
static uint64_t address_of(const struct symtab *symtab, const struct unit_symbol *symbol)
{
	const uint64_t start = symtab->thread_start, size = symtab->thread_end - start;

	return symbol->place == PLACE_THREAD && symbol->address >= size &&
			       symbol->address - start < size
		       ? symbol->address - start
		       : symbol->address;
}

/* Returns how many of them the ledger must account for. */
static uint32_t collect_candidates(struct binder *binder, const index_list *units)
{
	uint32_t definitions = 0;

	vec_reset(&binder->candidates, 1);
	vec_extend(&binder->is_candidate, strings_count(binder->strings));
	binder->has_loans = binder->has_stored_units = false;
	EACH (index, units) {
		const struct unit_record *unit = &binder->merger->units.items[*index];

		binder->has_stored_units |= unit->role != UNIT_COMPILED;
		EACH (symbol, &unit->symbols) {
			const candidate_id whole = symbol->is_fragment
							   ? vec_last(&binder->candidates)->whole
							   : binder->candidates.count;

			binder->is_candidate.items[symbol->name] = true;
			binder->has_loans |= !symbol->type && !symbol->name;
			definitions += unit->role == UNIT_COMPILED
					       ? symbol->place && !symbol->is_fragment
					       : symbol->linkage != LINKAGE_DECLARED;
			vec_push(&binder->candidates,
				 {.symbol = symbol,
				  .address = address_of(binder->symtab, symbol),
				  .unit = *index,
				  .whole = whole,
				  .place = symbol->place});
		}
	}
	if (binder->has_loans)
		lend_addresses(binder);
	return definitions;
}

static void bind_image(struct binder *binder, const index_list *units, struct ledger *ledger)
{
	const struct symtab *symtab = binder->symtab;

	ledger->definition_total += collect_candidates(binder, units);
	binder->first_binding = binder->merger->bindings.count;
	binder->sorted.count = 0;
	vec_reset(&binder->states, symtab->entries.count);
	vec_reset(&binder->run_units, (size_t)symtab->files.count + 1);
	vec_reset(&binder->open, 0);
	for (entry_id id = 0; id < symtab->entries.count; id++)
		if (!entry_at(binder, id)->is_prefix ||
		    binder->is_candidate.items[entry_at(binder, id)->name])
			vec_push(&binder->open, id);
	binder->prefix_count = symtab->entries.count - binder->open.count;
	if (symtab->is_present) {
		bind_by_address(binder);
		bind_by_name(binder);
		/* A tracer that attached to an IFUNC would see its resolver's arguments. */
		if (!binder->merger->request.settings->target.format->is_for_tracers)
			bind_by_resolver(binder);
	}
	const uint32_t listed = binder->merger->bindings.count;

	if (!symtab->is_present || binder->image->is_stripped)
		bind_without_symtab(binder);
	ledger->symbol_total += symtab->entries.count + binder->merger->bindings.count - listed;
	balance_ledger(binder, ledger);
}

static void sort_bindings_by_unit(struct merger *merger)
{
	SCOPED uint32_t *starts = NEW(uint32_t, (size_t)merger->units.count + 1);
	struct binding *sorted = NEW(struct binding, merger->bindings.count);

	EACH (binding, &merger->bindings)
		starts[binding->unit + 1]++;
	for (uint32_t unit = 0; unit < merger->units.count; unit++)
		starts[unit + 1] += starts[unit];
	EACH (binding, &merger->bindings)
		sorted[starts[binding->unit]++] = *binding;
	free(merger->bindings.items);
	merger->bindings.items = sorted;
	merger->bindings.capacity = merger->bindings.count;
}

void bind_symbols(struct merger *merger, struct ledger *ledger)
{
	const struct merge_request *request = &merger->request;
	SCOPED index_list *units = NEW(index_list, request->image_count);
	struct binder binder = {.merger = merger, .strings = request->strings};

	for (uint32_t i = 0; i < merger->units.count; i++)
		vec_push(&units[merger->units.items[i].image], i);
	for (uint32_t image = 0; image < request->image_count; image++) {
		binder.image = &request->images[image];
		binder.symtab = &binder.image->symtab;
		bind_image(&binder, &units[image], ledger);
		route_bindings(merger, &request->images[image], binder.first_binding);
		vec_free(&units[image]);
	}
	sort_bindings_by_unit(merger);
	vec_free(&binder.candidates);
	vec_free(&binder.states);
	vec_free(&binder.open);
	vec_free(&binder.is_candidate);
	vec_free(&binder.run_units);
	vec_free(&binder.sorted);
	vec_free(&binder.extents);
	map_free(&binder.stored_variables);
}
