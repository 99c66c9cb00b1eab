/* Decides which unit's description each symbol takes: that of the definition the linker kept. */
#include "common/base/file.h"
#include "merge/state.h"

struct candidate {
	const struct unit_symbol *symbol;
	uint32_t unit;
	uint32_t next_named, next_placed; /* chains; candidate 0 ends them */
	uint64_t address;
	bool is_bound;
};

#define FOLDED UINT32_MAX /* the linker has put definitions of different types at one address */

/* The work for one image. */
struct binder {
	struct merger *merger;
	const struct strings *strings;
	VEC(struct candidate) candidates;
	uint32_t *globals; /* by name; also has the locals whose file is not known */
	struct map locals; /* by file and name */
	struct map placed; /* by address */
	struct map origins;
	struct map files;    /* the names of the STT_FILE symbols */
	struct map strays;   /* the names of statics that have neither an address nor a C file */
	struct map typed_at; /* an address to 1 + the index of a binding there, or to FOLDED */
	index_list
		run_units; /* for an STT_FILE's run of symbols, 1 + the unit that it proved to be */
};

static string_id source_name(const struct binder *binder, const struct symtab_entry *entry)
{
	const char *name = string_text(binder->strings, entry->name);

	return string_find(binder->strings, name, symbol_source_length(name));
}

/* LTO takes statics out of their files. Most are found by address, but not thread-local ones. */
static void survey_files(struct binder *binder, const struct symtab *symtab)
{
	EACH (file, &symtab->files)
		*map_at(&binder->files, *file) = true;
	EACH (entry, &symtab->entries)
		if (entry->linkage == LINKAGE_LOCAL && entry->kind == SYMBOL_DATA &&
		    !entry->has_address &&
		    !text_ends_with(string_text(binder->strings, entry->file), ".c"))
			*map_at(&binder->strays, source_name(binder, entry)) = true;
}

/* A child need not be named after a source file. */
static string_id file_of(const struct binder *binder, const struct unit_record *unit)
{
	const string_id file = string_intern(binder->strings, path_base_name(unit->sort_names[1]));

	return unit->is_nameless || (unit->role == UNIT_CHILD && !map_get(&binder->files, file))
		       ? NO_NAME
		       : file;
}

static bool has_known_file(const struct binder *binder, const struct unit_symbol *symbol)
{
	return symbol->linkage == LINKAGE_LOCAL &&
	       (symbol->has_address || !map_get(&binder->strays, symbol->name));
}

static void add_candidate(struct binder *binder, struct candidate candidate, bool has_address,
			  uint32_t *chain)
{
	const uint32_t index = binder->candidates.count;

	if (chain) {
		candidate.next_named = *chain;
		*chain = index;
	}
	if (has_address) {
		uint32_t *placed = map_at(&binder->placed, candidate.address);

		candidate.next_placed = *placed;
		*placed = index;
	}
	vec_push(&binder->candidates, candidate);
}

/* Gives each address that LTO left in another unit to the symbol that it belongs to. */
static void lend_addresses(struct binder *binder, const index_list *units)
{
	const uint32_t count = binder->candidates.count;

	for (uint32_t i = 1; i < count; i++)
		*map_at(&binder->origins, binder->candidates.items[i].symbol->origin) = i;
	EACH (index, units) {
		EACH (symbol, &binder->merger->units.items[*index].symbols) {
			const uint32_t lent =
				symbol->type ? 0 : map_get(&binder->origins, symbol->origin);
			struct candidate candidate = binder->candidates.items[lent];

			candidate.address = symbol->address;
			if (lent)
				add_candidate(binder, candidate, true, NULL);
		}
	}
}

/* Units are taken last to first, so that every chain runs first to last. */
static void collect_candidates(struct binder *binder, const index_list *units)
{
	bool has_loans = false;

	vec_reset(&binder->candidates, 1);
	for (uint32_t i = units->count; i-- > 0;) {
		const struct unit_record *unit = &binder->merger->units.items[units->items[i]];
		const string_id unit_file = file_of(binder, unit);

		EACH (symbol, &unit->symbols) {
			const string_id file = !has_known_file(binder, symbol) ? NO_NAME
					       : symbol->file		       ? symbol->file
									       : unit_file;

			has_loans |= !symbol->type;
			if (!symbol->type)
				continue;
			add_candidate(binder,
				      (struct candidate){.symbol = symbol,
							 .unit = units->items[i],
							 .address = symbol->address},
				      symbol->has_address,
				      file ? map_at(&binder->locals, map_pair(file, symbol->name))
					   : &binder->globals[symbol->name]);
		}
	}
	if (has_loans)
		lend_addresses(binder, units);
}

static void add_binding(struct binder *binder, const struct symtab_entry *entry,
			const struct candidate *candidate, bool by_address)
{
	vec_push(&binder->merger->bindings, {.entry = entry,
					     .symbol = candidate->symbol,
					     .unit = candidate->unit,
					     .by_address = by_address});
}

/* ---- With a symbol table ---- */

/* The best candidate so far. */
struct choice {
	struct candidate *best;
	uint32_t score;
	bool is_tied; /* with one of another type */
};

static void consider(struct choice *choice, struct candidate *candidate, uint32_t score)
{
	if (score > choice->score) {
		*choice = (struct choice){candidate, score, false};
	} else if (score && score == choice->score) {
		choice->is_tied |= candidate->symbol->type != choice->best->symbol->type;
		if (choice->best->is_bound && !candidate->is_bound)
			choice->best = candidate;
	}
}

/* An overridden weak variable is given the winner's address, so the size must tell them apart. */
static struct choice choose_by_address(const struct binder *binder,
				       const struct symtab_entry *entry)
{
	struct choice choice = {0};

	if (!entry->has_address || entry->is_indirect)
		return choice;
	for (uint32_t i = map_get(&binder->placed, entry->address); i;) {
		struct candidate *candidate = &binder->candidates.items[i];
		const struct unit_symbol *symbol = candidate->symbol;

		if (symbol->kind == entry->kind &&
		    (symbol->name == entry->name || symbol->name == source_name(binder, entry)))
			consider(&choice, candidate, 1U + (symbol->size == entry->size));
		i = candidate->next_placed;
	}
	return choice;
}

static bool could_be_kept(const struct unit_symbol *symbol, const struct symtab_entry *entry)
{
	const bool sizes_differ = symbol->size_is_exact && symbol->size != entry->size;

	if (symbol->kind != entry->kind || (symbol->has_address && entry->has_address))
		return false;
	if (symbol->linkage == LINKAGE_DECLARED)
		return !entry->is_old_version;
	/* Linkers relax code and widen commons, but change no other size. */
	if (sizes_differ && entry->kind == SYMBOL_DATA && symbol->linkage != LINKAGE_COMMON)
		return false;
	if (entry->is_old_version)
		return symbol->linkage == LINKAGE_INLINE && symbol->size_is_exact && !sizes_differ;
	if (entry->linkage == LINKAGE_LOCAL)
		return true;
	return symbol->linkage != LINKAGE_LOCAL &&
	       symbol->linkage != (entry->linkage == LINKAGE_WEAK ? LINKAGE_STRONG : LINKAGE_WEAK);
}

/* What DWARF defines under an IFUNC's name is often its resolver, but not with target_clones. */
static bool may_name_resolver(const struct binder *binder, const struct symtab_entry *entry)
{
	const struct candidate *candidates = binder->candidates.items;

	for (uint32_t i = map_get(&binder->placed, entry->address); i;
	     i = candidates[i].next_placed)
		if (candidates[i].symbol->name == entry->name)
			return true;
	return !entry->has_address;
}

static uint32_t score_by_name(const struct binder *binder, const struct candidate *candidate,
			      const struct symtab_entry *entry)
{
	const struct unit_symbol *symbol = candidate->symbol;
	const bool is_defined = symbol->linkage != LINKAGE_DECLARED;
	const bool is_in_file = binder->run_units.items[entry->file_run] == candidate->unit + 1;

	if (!could_be_kept(symbol, entry) ||
	    (entry->is_indirect && is_defined &&
	     binder->merger->units.items[candidate->unit].role == UNIT_COMPILED &&
	     may_name_resolver(binder, entry)))
		return 0;
	return 1U + ((uint32_t)is_defined << 6 | (uint32_t)symbol->linkage << 3 |
		     (uint32_t)(is_in_file && symbol->linkage == LINKAGE_LOCAL) << 2 |
		     (uint32_t)(symbol->size == entry->size) << 1 | (symbol->size != 0));
}

static struct choice choose_in_chain(const struct binder *binder, const struct symtab_entry *entry,
				     uint32_t chain)
{
	struct choice choice = {0};

	for (uint32_t i = chain; i; i = binder->candidates.items[i].next_named)
		consider(&choice, &binder->candidates.items[i],
			 score_by_name(binder, &binder->candidates.items[i], entry));
	return choice;
}

/* `has_global` tells whether a global symbol bears the entry's name. */
static struct choice choose_by_name(const struct binder *binder, const struct symtab_entry *entry,
				    bool has_global)
{
	const uint32_t own_file = map_get(&binder->locals, map_pair(entry->file, entry->name));
	struct choice choice = choose_in_chain(binder, entry, own_file);

	if (choice.best)
		return choice;
	choice = choose_in_chain(
		binder, entry,
		binder->globals[entry->has_address ? entry->name : source_name(binder, entry)]);
	/* A local may be a global that the linker hid, unless that global is there too. */
	if (choice.best && entry->linkage == LINKAGE_LOCAL && has_global &&
	    choice.best->symbol->linkage != LINKAGE_LOCAL)
		return (struct choice){0};
	return choice;
}

static void accept_choice(struct binder *binder, const struct symtab_entry *entry,
			  struct choice choice)
{
	const struct merger *merger = binder->merger;
	const struct unit_symbol *symbol = choice.best->symbol;
	const bool is_local = symbol->linkage == LINKAGE_LOCAL;
	const bool is_declared = symbol->linkage == LINKAGE_DECLARED;

	/* Tied statics lie in their own units' children, where lookup by name is still right. */
	if (choice.is_tied && !is_declared && (!is_local || merger_has_one_output(merger)))
		losses_add(
			merger->request.losses, is_local ? LOSS_SYMBOL : LOSS_AMBIGUOUS,
			merger->units.items[choice.best->unit].name,
			"'%s' is defined with two different types, and nothing tells which one %s",
			string_text(binder->strings, entry->name),
			is_local ? "is which" : "the linker kept");
	choice.best->is_bound = true;
	add_binding(binder, entry, choice.best, !(choice.is_tied && is_local));
	if (is_local && !choice.is_tied && entry->file_run)
		binder->run_units.items[entry->file_run] = choice.best->unit + 1;
	if (!is_declared && !entry->is_indirect && !(choice.is_tied && is_local)) {
		uint32_t *typed = map_at(&binder->typed_at, entry->address);

		if (!*typed)
			*typed = merger->bindings.count;
		else if (*typed != FOLDED && entry->kind == SYMBOL_FUNCTION &&
			 merger->bindings.items[*typed - 1].entry->kind == SYMBOL_FUNCTION &&
			 merger->bindings.items[*typed - 1].symbol->type != symbol->type)
			*typed = FOLDED;
	}
}

/* A suffix such as .isra or .cold marks code whose signature is not that of the source. */
static bool could_be_alias(const struct binder *binder, const struct symtab_entry *entry)
{
	return !entry->is_indirect && !strchr(string_text(binder->strings, entry->name), '.');
}

static bool bind_alias(struct binder *binder, const struct symtab_entry *entry)
{
	const uint32_t typed = map_get(&binder->typed_at, entry->address);

	if (!typed || typed == FOLDED || !could_be_alias(binder, entry))
		return false;
	struct binding twin = binder->merger->bindings.items[typed - 1];

	if (twin.entry->kind != entry->kind || twin.entry->size != entry->size || !entry->size ||
	    twin.entry->has_address != entry->has_address)
		return false;
	twin.entry = entry;
	vec_push(&binder->merger->bindings, twin);
	return true;
}

static bool is_definition(struct choice choice)
{
	return choice.best && choice.best->symbol->linkage != LINKAGE_DECLARED;
}

/* The sure cases go first, since they tell which unit a file is and what an alias stands for. */
static uint32_t bind_to_symtab(struct binder *binder, const struct symtab *symtab, bool *has_global)
{
	VEC(const struct symtab_entry *) unsure = {0};
	uint32_t untyped = 0;

	vec_reset(&binder->run_units, (size_t)symtab->files.count + 1);
	EACH (entry, &symtab->entries)
		has_global[entry->name] |= entry->linkage != LINKAGE_LOCAL;
	EACH (entry, &symtab->entries) {
		struct choice choice = choose_by_address(binder, entry);

		if (!choice.best && !entry->is_versioned) {
			choice = choose_by_name(binder, entry, has_global[entry->name]);
			if (choice.is_tied && entry->linkage == LINKAGE_LOCAL)
				choice.best = NULL;
		}
		if (is_definition(choice))
			accept_choice(binder, entry, choice);
		else
			vec_push(&unsure, entry);
	}
	EACH (each, &unsure) {
		const struct symtab_entry *entry = *each;
		const struct choice choice = choose_by_name(binder, entry, has_global[entry->name]);

		if ((entry->is_versioned || !is_definition(choice)) && bind_alias(binder, entry))
			continue;
		if (choice.best)
			accept_choice(binder, entry, choice);
		else if (entry->kind == SYMBOL_FUNCTION && could_be_alias(binder, entry) &&
			 map_get(&binder->typed_at, entry->address) == FOLDED)
			losses_add(
				binder->merger->request.losses, LOSS_SYMBOL, NO_NAME,
				"'%s' is an alias of code that functions of different types share",
				string_text(binder->strings, entry->name));
		untyped += !choice.best;
	}
	EACH (entry, &symtab->entries)
		has_global[entry->name] = false;
	vec_free(&unsure);
	return untyped;
}

/* ---- Without one ---- */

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

static void bind_all(struct binder *binder)
{
	struct map strongest = {0};

	for (uint32_t i = 1; i < binder->candidates.count; i++) {
		const struct unit_symbol *symbol = binder->candidates.items[i].symbol;
		uint32_t *best = map_at(&strongest, symbol->name);

		*best = MAX(*best, strength(symbol));
	}
	for (uint32_t i = binder->candidates.count - 1; i > 0; i--) {
		const struct candidate *candidate = &binder->candidates.items[i];
		uint32_t *best = map_at(&strongest, candidate->symbol->name);

		if (strength(candidate->symbol) && strength(candidate->symbol) < *best)
			continue;
		add_binding(binder, NULL, candidate, false);
		if (candidate->symbol->linkage == LINKAGE_DECLARED)
			*best = UINT32_MAX; /* one declaration will do */
	}
	map_free(&strongest);
}

static void forget_candidates(struct binder *binder)
{
	for (uint32_t i = 1; i < binder->candidates.count; i++)
		binder->globals[binder->candidates.items[i].symbol->name] = 0;
	map_clear(&binder->locals);
	map_clear(&binder->placed);
	map_clear(&binder->origins);
	map_clear(&binder->files);
	map_clear(&binder->strays);
	map_clear(&binder->typed_at);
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

void bind_symbols(struct merger *merger, struct merge_summary *summary)
{
	const struct merge_request *request = &merger->request;
	const uint32_t name_count = strings_count(request->strings);
	SCOPED index_list *units = NEW(index_list, request->image_count);
	SCOPED uint32_t *globals = NEW(uint32_t, name_count);
	SCOPED bool *has_global = NEW(bool, name_count);
	struct binder binder = {.merger = merger, .strings = request->strings, .globals = globals};

	for (uint32_t i = 0; i < merger->units.count; i++)
		vec_push(&units[merger->units.items[i].image], i);
	for (uint32_t image = 0; image < request->image_count; image++) {
		const struct symtab *symtab = &request->images[image].symtab;

		map_reserve(&binder.locals, symtab->entries.count);
		map_reserve(&binder.placed, symtab->entries.count);
		map_reserve(&binder.typed_at, symtab->entries.count);
		survey_files(&binder, symtab);
		collect_candidates(&binder, &units[image]);
		if (symtab->is_present)
			summary->untyped_symbols += bind_to_symtab(&binder, symtab, has_global);
		else
			bind_all(&binder);
		forget_candidates(&binder);
		vec_free(&units[image]);
	}
	sort_bindings_by_unit(merger);
	vec_free(&binder.candidates);
	vec_free(&binder.run_units);
	map_free(&binder.locals);
	map_free(&binder.placed);
	map_free(&binder.origins);
	map_free(&binder.files);
	map_free(&binder.strays);
	map_free(&binder.typed_at);
}
