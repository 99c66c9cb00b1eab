/*
 * A tracer attaches to a function by its name alone, and reads its arguments by the prototype of
 * that name. So a name keeps one only if it is true of every function that bears the name.
 */
#include "common/elf/linux.h"
#include "merge/bind/binder.h"

/* The functions of one name. */
struct same_name {
	uint32_t first;	  /* 1 + the index of the binding that speaks for them */
	uint32_t untyped; /* symbols */
	uint32_t clones;  /* symbols that are named after it, as `f.isra.0` */
	const struct symtab_entry *clone;
	const char *fault;
	bool is_wanted; /* by Linux, which keeps the compiler from changing such a function */
};

struct selector {
	struct merger *merger;
	const struct strings *strings;
	index_list by_name;
	VEC(struct same_name) all;
	struct map loaned; /* by address, an `enum passing`: see survey_loans() */
	struct map clones; /* by address, 1 + an index in the symbols of the one image */
};

/* The pointer holds until the next call. */
static struct same_name *named_like(struct selector *selector, string_id name)
{
	vec_extend(&selector->by_name, (size_t)name + 1);
	uint32_t *index = &selector->by_name.items[name];

	if (!*index) {
		vec_extend(&selector->all, (size_t)selector->all.count + 1);
		*index = selector->all.count;
	}
	return &selector->all.items[*index - 1];
}

/* What LTO renamed is listed under its name in the source, as the kernel looks it up. */
static string_id listed_name(const struct selector *selector, const struct symtab_entry *entry,
			     string_id name)
{
	if (entry && !entry->has_suffix)
		return name;
	const char *text = string_text(selector->strings, name);
	const size_t length = symbol_source_length(text);

	return text[length] ? string_intern_sized(selector->strings, text, length) : name;
}

/* An old version's name belongs to the default one. */
static bool is_named_function(const struct selector *selector, const struct symtab_entry *entry,
			      uint8_t kind)
{
	return kind == SYMBOL_FUNCTION &&
	       (!entry || (!entry->is_old_version &&
			   !(entry->has_suffix &&
			     symbol_is_clone(string_text(selector->strings, entry->name)))));
}

static void survey_symbols(struct selector *selector, const struct symtab *symtab)
{
	EACH (entry, &symtab->entries) {
		const char *name = string_text(selector->strings, entry->name);
		const string_id wanted =
			entry->is_btf_id ? linux_wanted_function(name, selector->strings) : NO_NAME;

		if (wanted) {
			named_like(selector, wanted)->is_wanted = true;
		} else if (is_named_function(selector, entry, entry->kind)) {
			named_like(selector, listed_name(selector, entry, entry->name))->untyped++;
		} else if (entry->kind == SYMBOL_FUNCTION && !entry->is_old_version &&
			   !strstr(name, ".cold") && !strstr(name, ".part")) {
			struct same_name *same_name = named_like(
				selector, string_find(selector->strings, name, strcspn(name, ".")));

			same_name->clones++;
			same_name->clone = entry;
			named_like(selector, entry->name)->clones++;
			if (selector->merger->request.image_count == 1)
				*map_at(&selector->clones, entry->address) =
					(uint32_t)(entry - symtab->entries.items) + 1;
		}
	}
}

/* Under LTO the verdict comes with the address, from another unit than the type. */
static void survey_loans(struct selector *selector)
{
	EACH (unit, &selector->merger->units)
		EACH (symbol, &unit->symbols)
			if (!symbol->type && symbol->passing >= PASSING_DOUBTED)
				*map_at(&selector->loaned, symbol->address) = symbol->passing;
}

static shape_id without_tags(const struct merger *merger, shape_id id)
{
	while (merger_shape(merger, id)->type.kind == KIND_DECL_TAG)
		id = merger_shape(merger, id)->type.ref;
	return id;
}

static void hear_function(struct selector *selector, uint32_t index)
{
	const struct merger *merger = selector->merger;
	const struct binding *binding = &merger->bindings.items[index];
	struct same_name *same_name =
		named_like(selector, listed_name(selector, binding->entry, binding_name(binding)));

	const uint32_t loaned =
		binding->entry ? map_get(&selector->loaned, binding->entry->address) : 0;

	same_name->untyped -= binding->entry != NULL;
	if (MAX(binding->symbol->passing, loaned) >=
	    (same_name->is_wanted ? PASSING_ALTERED : PASSING_DOUBTED))
		same_name->fault = "may not take its arguments where its prototype says";
	if (!same_name->first) {
		same_name->first = index + 1;
		return;
	}
	const struct unit_symbol *first = merger->bindings.items[same_name->first - 1].symbol;

	if (!types_agree(merger, without_tags(merger, first->type),
			 without_tags(merger, binding->symbol->type)))
		same_name->fault = "names functions of different types";
	if (first->linkage == LINKAGE_LOCAL && binding->symbol->linkage != LINKAGE_LOCAL)
		same_name->first = index + 1;
}

static bool keeps_function(struct selector *selector, struct binding *binding, uint32_t index,
			   struct ledger *ledger)
{
	const struct merger *merger = selector->merger;
	const string_id name = listed_name(selector, binding->entry, binding_name(binding));
	const struct same_name *same_name = named_like(selector, name);
	const char *fault =
		same_name->untyped ? "also names a function of unknown type" : same_name->fault;

	if (fault) {
		losses_add(merger->request.losses, LOSS_PROTOTYPE,
			   merger->units.items[binding->unit].name, "'%s' %s",
			   string_text(selector->strings, name), fault);
		ledger_withdraw(ledger, SYMBOL_LOST);
		return false;
	}
	if (name != binding_name(binding) && name == binding->symbol->name)
		binding->entry = NULL;
	return same_name->first == index + 1;
}

static bool keeps_variable(const struct merger *merger, const struct binding *binding)
{
	const struct image *image =
		&merger->request.images[merger->units.items[binding->unit].image];
	const struct symtab_entry *entry = binding->entry;

	if (merger->request.settings->variables != VARIABLES_PER_CPU)
		return merger->request.settings->variables == VARIABLES_ALL;
	return entry && entry->size && entry->address - image->per_cpu_start < image->per_cpu_size;
}

/* A function that survives only as one clone, which was seen to take every argument as declared. */
static bool is_faithful_clone(struct selector *selector, const struct unit_symbol *symbol)
{
	if (symbol->passing != PASSING_CONFIRMED || !symbol->type || symbol->is_fragment)
		return false;
	const struct same_name *same_name = named_like(selector, symbol->name);

	return same_name->clones == 1 && !same_name->first && !same_name->untyped &&
	       symbol->address - same_name->clone->address < same_name->clone->size;
}

/* The symbol of a clone whose type is true of it, if no other has the name, as `f.isra.0`. */
static const struct symtab_entry *find_true_clone(struct selector *selector,
						  const struct unit_symbol *symbol)
{
	const uint32_t found = map_get(&selector->clones, symbol->address);

	if (!found || !symbol->type || symbol->is_fragment)
		return NULL;
	const struct symtab_entry *entry =
		&selector->merger->request.images->symtab.entries.items[found - 1];
	struct same_name *same_name = named_like(selector, entry->name);

	/* Code that the linker folded has several descriptions. */
	return same_name->clones == 1 && !same_name->first++ ? entry : NULL;
}

/* Whether to list it although no symbol has its name. If so, may set the binding's entry. */
static bool lists_clone(struct selector *selector, struct binding *binding)
{
	const struct settings *settings = selector->merger->request.settings;

	if (binding->symbol->passing != PASSING_CONFIRMED &&
	    binding->symbol->passing != PASSING_RESTATED)
		return false;
	if (settings_keeps(settings)->true_signatures)
		return (binding->entry = find_true_clone(selector, binding->symbol));
	return settings->lists_clones && is_faithful_clone(selector, binding->symbol);
}

static void survey(struct selector *selector)
{
	const struct merger *merger = selector->merger;

	for (uint32_t image = 0; image < merger->request.image_count; image++)
		survey_symbols(selector, &merger->request.images[image].symtab);
	survey_loans(selector);
	for (uint32_t i = 0; i < merger->bindings.count; i++) {
		const struct binding *binding = &merger->bindings.items[i];

		if (is_named_function(selector, binding->entry, binding->symbol->kind))
			hear_function(selector, i);
	}
}

void select_bindings(struct merger *merger, struct ledger *ledger)
{
	struct selector selector = {.merger = merger, .strings = merger->request.strings};
	__typeof__(merger->bindings) kept = {0};
	uint32_t next = 0;

	vec_extend(&selector.by_name, strings_count(selector.strings));
	vec_reserve(&kept, merger->bindings.count);
	survey(&selector);
	for (uint32_t unit = 0; unit < merger->units.count; unit++) {
		const struct unit_record *record = &merger->units.items[unit];

		for (; next < merger->bindings.count && merger->bindings.items[next].unit == unit;
		     next++) {
			struct binding binding = merger->bindings.items[next];

			if (binding.symbol->kind == SYMBOL_DATA
				    ? !keeps_variable(merger, &binding)
				    : !is_named_function(&selector, binding.entry, SYMBOL_FUNCTION))
				ledger_withdraw(ledger, SYMBOL_SLOTLESS);
			else if (binding.symbol->kind == SYMBOL_DATA ||
				 keeps_function(&selector, &binding, next, ledger))
				vec_push(&kept, binding);
		}
		EACH (symbol, &record->symbols) {
			struct binding clone = {
				.symbol = symbol, .unit = unit, .group = record->group};

			if (lists_clone(&selector, &clone))
				vec_push(&kept, clone);
		}
	}
	vec_free(&merger->bindings);
	merger->bindings = kept;
	vec_free(&selector.by_name);
	map_free(&selector.loaned);
	map_free(&selector.clones);
	vec_free(&selector.all);
}
