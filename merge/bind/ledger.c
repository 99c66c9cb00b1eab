/* Accounts for every symbol and every definition, and reports those that should have met. */
#include "common/base/file.h"
#include "merge/bind/binder.h"

/* A *near miss* is an unbound definition that might have described a symbol which got no type. */
struct audit {
	struct binder *binder;
	uint8_t *classes;	   /* by candidate */
	candidate_id *near_misses; /* by entry */
	struct map named;	   /* see near_miss_key() */
	struct map heard;	   /* the keys that a symbol matched */
	struct map remade;	   /* names */
};

static const struct unit_record *unit_of(const struct binder *binder,
					 const struct candidate *candidate)
{
	return &binder->merger->units.items[candidate->unit];
}

/* CTF has no addresses, but lists only what its object defined. */
static bool is_definition(const struct binder *binder, const struct candidate *candidate)
{
	return candidate->place || (unit_of(binder, candidate)->role != UNIT_COMPILED &&
				    candidate->symbol->linkage != LINKAGE_DECLARED);
}

/* In place of a file: which symbols of its name a definition may be meant for. */
#define ANY_GLOBAL UINT32_MAX
#define ANY_LOCAL NO_NAME

static uint64_t near_miss_key(const struct binder *binder, const struct candidate *candidate)
{
	const struct unit_symbol *symbol = candidate->symbol;
	string_id file = symbol->file;

	if (symbol->linkage != LINKAGE_LOCAL)
		return map_pair(ANY_GLOBAL, symbol->name);
	if (candidate->place && candidate->place != PLACE_DISCARDED)
		return map_pair(ANY_LOCAL, symbol->name);
	if (!file)
		file = string_intern(binder->strings,
				     path_base_name(unit_of(binder, candidate)->sort_names[1]));
	return map_pair(file, symbol->name);
}

static void hear_by_address(struct audit *audit, candidate_id id)
{
	const struct binder *binder = audit->binder;
	const struct candidate *candidate = candidate_at(binder, id);
	const struct extent *extent = extent_of(binder, candidate);
	uint8_t *class = &audit->classes[candidate->whole];

	if (!extent)
		return;
	if (is_derived_from(binder, extent, candidate)) {
		*class = *class == DEFINITION_LOST ? *class : DEFINITION_REMADE;
		return;
	}
	for (uint32_t i = extent->first; i < extent->first + extent->count; i++) {
		const entry_id entry = binder->sorted.items[i].entry;

		if (entry_at(binder, entry)->is_indirect)
			break;
		*class = DEFINITION_LOST;
		if (audit->near_misses[entry])
			break;
		audit->near_misses[entry] = id;
	}
}

static void hear_definitions(struct audit *audit)
{
	const struct binder *binder = audit->binder;

	for (candidate_id id = 1; id < binder->candidates.count; id++) {
		const struct candidate *candidate = candidate_at(binder, id);

		if (candidate_at(binder, candidate->whole)->is_bound ||
		    !is_definition(binder, candidate))
			continue;
		audit->classes[id] = candidate->place == PLACE_DISCARDED ? DEFINITION_DISCARDED
				     : candidate->place == PLACE_REMADE	 ? DEFINITION_REMADE
									 : DEFINITION_UNNAMED;
		hear_by_address(audit, id);
		if (candidate->place == PLACE_REMADE)
			*map_at(&audit->remade, candidate->symbol->name) = true;
	}
	for (candidate_id id = 1; id < binder->candidates.count; id++)
		if (candidate_at(binder, id)->whole == id && audit->classes[id] > DEFINITION_REMADE)
			*map_at(&audit->named, near_miss_key(binder, candidate_at(binder, id))) =
				id;
}

static candidate_id hear_by_name(struct audit *audit, const struct symtab_entry *entry)
{
	const bool is_local = entry->linkage == LINKAGE_LOCAL;
	const string_id files[] = {is_local ? entry->file : ANY_GLOBAL,
				   is_local ? ANY_LOCAL : ANY_GLOBAL, ANY_GLOBAL};

	for (size_t i = 0; i < COUNT_OF(files); i++) {
		const uint64_t key = map_pair(files[i], entry->name);
		const candidate_id id = map_get(&audit->named, key);
		const struct candidate *near_miss = candidate_at(audit->binder, id);

		/* A local may be a global that the linker hid, but not one that it dropped. */
		if (!id || near_miss->symbol->kind != entry->kind ||
		    (is_local && files[i] == ANY_GLOBAL && near_miss->place != PLACE_STATIC))
			continue;
		*map_at(&audit->heard, key) = true;
		return id;
	}
	return NO_CANDIDATE;
}

static void report_doubt(const struct binder *binder, entry_id id,
			 const struct candidate *near_miss)
{
	static const char *const doubts[] = {
		[DOUBT_TIE] = ("is defined with two different types, and nothing tells which is "
			       "this symbol's"),
		[DOUBT_SIZE] =
			"is not of the size of its C definition, which another may have overridden",
		[DOUBT_FOLDED] = "is an alias of code that functions of different types share",
		[DOUBT_DECLARATIONS] = "has no C definition, and is declared with different types",
		[DOUBT_PARAMETERS] =
			"is declared with other parameters than the function at its address",
	};
	const struct losses *losses = binder->merger->request.losses;
	const struct symtab_entry *entry = entry_at(binder, id);
	const enum doubt_kind doubt = binder->states.items[id].doubt;
	const string_id unit = near_miss->symbol ? unit_of(binder, near_miss)->name : NO_NAME;
	const char *name = entry_name(binder, entry);

	if (doubt == DOUBT_FOLDED && entry->kind == SYMBOL_DATA)
		losses_add(losses, LOSS_SYMBOL, unit,
			   "'%s' is an alias of data that objects of different types share", name);
	else
		losses_add(losses, doubt == DOUBT_TIE ? LOSS_AMBIGUOUS : LOSS_SYMBOL, unit,
			   "'%s' %s", name, doubts[doubt]);
}

static void report_near_miss(const struct binder *binder, const struct symtab_entry *entry,
			     const struct candidate *near_miss)
{
	const struct losses *losses = binder->merger->request.losses;
	const string_id unit = unit_of(binder, near_miss)->name;
	const char *name = entry_name(binder, entry);

	if (near_miss->symbol->name && !near_miss->symbol->type)
		losses_add(losses, LOSS_SYMBOL, unit, NO_TYPE_MESSAGE, name);
	else if (near_miss->symbol->name == entry->name)
		losses_add(losses, LOSS_SYMBOL, unit,
			   "'%s' has a C definition that does not match the symbol, which may be "
			   "another's",
			   name);
	else
		losses_add(losses, LOSS_SYMBOL, unit,
			   "'%s' holds the C definition of '%s', but nothing shows that it has "
			   "that type",
			   name, string_text(binder->strings, near_miss->symbol->name));
}

static bool is_generated(const struct audit *audit, const struct symtab_entry *entry)
{
	return entry->is_prefix || entry->has_suffix || map_get(&audit->remade, entry->name) ||
	       strncmp(entry_name(audit->binder, entry), "__odr_asan", strlen("__odr_asan")) == 0;
}

static enum symbol_class classify(struct audit *audit, entry_id id)
{
	const struct binder *binder = audit->binder;
	const struct symtab_entry *entry = entry_at(binder, id);
	const candidate_id by_name = entry->is_indirect ? NO_CANDIDATE : hear_by_name(audit, entry);
	const candidate_id near_miss = by_name ? by_name : audit->near_misses[id];

	if (binder->states.items[id].doubt) {
		report_doubt(binder, id, candidate_at(binder, near_miss));
		return SYMBOL_LOST;
	}
	if (near_miss) {
		report_near_miss(binder, entry, candidate_at(binder, near_miss));
		return SYMBOL_LOST;
	}
	if (entry->is_indirect)
		return SYMBOL_INDIRECT;
	return is_generated(audit, entry) ? SYMBOL_GENERATED : SYMBOL_FOREIGN;
}

void balance_ledger(struct binder *binder, struct ledger *ledger)
{
	SCOPED uint8_t *classes = NEW(uint8_t, binder->candidates.count);
	SCOPED candidate_id *near_misses = NEW(candidate_id, binder->states.count);
	struct audit audit = {.binder = binder, .classes = classes, .near_misses = near_misses};
	uint32_t symbols[SYMBOL_CLASS_COUNT] = {[SYMBOL_TYPED] = binder->merger->bindings.count -
								 binder->first_binding};

	symbols[SYMBOL_GENERATED] = binder->prefix_count;
	extents_update(binder);
	hear_definitions(&audit);
	EACH (id, &binder->open)
		symbols[classify(&audit, *id)]++;
	for (candidate_id id = 1; id < binder->candidates.count; id++) {
		const struct candidate *candidate = candidate_at(binder, id);

		if (candidate->whole != id || !is_definition(binder, candidate))
			continue;
		if (classes[id] > DEFINITION_REMADE && audit.heard.count &&
		    map_get(&audit.heard, near_miss_key(binder, candidate)))
			classes[id] = DEFINITION_LOST;
		ledger->definitions[classes[id]]++;
	}
	for (enum symbol_class class = 0; class < SYMBOL_CLASS_COUNT; class ++)
		ledger->symbols[class] += symbols[class];
	map_free(&audit.named);
	map_free(&audit.heard);
	map_free(&audit.remade);
}
