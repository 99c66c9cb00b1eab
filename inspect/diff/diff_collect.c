/* Chooses the types, symbols and labels that a diff compares. */
#include "inspect/core/match.h"
#include "inspect/diff/diff.h"

struct collector {
	const struct comparison *comparison;
	const struct diff_options *options;
	catalog *items;
	struct map found[SUBJECT_COUNT];     /* the options that matched something */
	bool may_omit_variables[SIDE_COUNT]; /* with no symbol table to show which */
};

static const struct types *types_of(const struct collector *collector, enum side side)
{
	return collector->comparison->sides[side];
}

static bool is_wanted(struct collector *collector, const struct item *item)
{
	const enum subject subject = subject_of(item->category);
	const struct types *types = collector->comparison->sides[item->side];
	const uint32_t count = collector->options->names[subject].count;
	bool is_named = false;

	if (!collector->options->compares[subject])
		return false;
	for (uint32_t i = 0; i < count; i++) {
		const char *name = collector->options->names[subject].items[i];

		if (subject == SUBJECT_TYPES ? match_type(types, item->type, name)
					     : strcmp(name, item->text) == 0) {
			*map_at(&collector->found[subject], i) = true;
			is_named = true;
		}
	}
	return is_named || !count;
}

static void add_item(struct collector *collector, struct item item)
{
	if (is_wanted(collector, &item))
		vec_push(collector->items, item);
}

/* ---- Types ---- */

/* An enum without a tag goes by its first enumerator, but is still itself when that one changes. */
struct enum_names {
	struct map firsts; /* the old side's names */
	struct map others; /* each of its enumerators to the name of the enum */
};

static void name_enum(const struct types *types, struct enum_names *names, struct item *item)
{
	const struct type *type = types_get(types, item->type);
	const struct member *members = graph_members(&types->graph, type);

	if (item->side == SIDE_OLD) {
		*map_at(&names->firsts, item->name) = true;
		for (uint32_t i = 0; i < type->count; i++)
			*map_at(&names->others, members[i].name) = item->name;
		return;
	}
	for (uint32_t i = 0; i < type->count && !map_get(&names->firsts, item->name); i++)
		if (map_get(&names->others, members[i].name))
			item->name = map_get(&names->others, members[i].name);
	item->text = string_text(types->strings, item->name);
}

static void collect_types(struct collector *collector, enum side side, struct enum_names *names)
{
	const struct types *types = collector->comparison->sides[side];

	for (type_id id = 1; id < types->graph.types.count; id++) {
		struct item item;

		if (!catalog_type_item(collector->comparison, side, id, &item))
			continue;
		if (item.category == CATEGORY_ENUM)
			name_enum(types, names, &item);
		add_item(collector, item);
	}
}

/* ---- Symbols ---- */

enum symbol_fact {
	IS_DEFINED = 1,
	HAS_SLOT = 2,
	IS_EXPORTED = 4,
	IS_IN_PARENT = 8,
	IS_LISTED = 16,
	IS_TYPED_DATA = 32,
	IS_TYPED_FUNCTION = 64,
};

static uint32_t typed_as(enum symbol_kind kind)
{
	return kind == SYMBOL_FUNCTION ? IS_TYPED_FUNCTION : IS_TYPED_DATA;
}

/* The members of a library are taken to be alike in this. */
static bool has_symtab(const struct types *types)
{
	return types->files.items->symbols->fullest.is_present;
}

static const struct symtab *exporting_table(const struct types_file *file)
{
	const struct file_symbols *symbols = file->symbols;

	return symbols->dynamic.is_present ? &symbols->dynamic : &symbols->fullest;
}

static enum category category_of(enum symbol_kind kind)
{
	return kind == SYMBOL_FUNCTION ? CATEGORY_FUNCTION : CATEGORY_OBJECT;
}

static void learn_symbols(const struct types *types, struct map *facts)
{
	EACH (file, &types->files) {
		EACH (entry, &file->symbols->fullest.entries)
			*map_at(facts, entry->name) |=
				entry->has_slot ? IS_DEFINED | HAS_SLOT : IS_DEFINED;
		EACH (entry, &exporting_table(file)->entries)
			if (entry->linkage != LINKAGE_LOCAL)
				*map_at(facts, entry->name) |= IS_EXPORTED;
	}
	EACH (symbol, &types->symbols) {
		const struct types_dict *dict = &types->dicts.items[symbol->dict];

		if (dict->is_selected)
			*map_at(facts, symbol->name) |=
				typed_as(symbol->kind) | (dict->parent ? 0U : IS_IN_PARENT);
	}
}

/* A static that shares a global's name is in a child, or has a slot of its own. */
static bool is_exported(const struct types *types, const struct typed_symbol *symbol,
			uint32_t facts)
{
	if (symbol->entry && symbol->entry->linkage == LINKAGE_LOCAL)
		return false;
	if (types->dicts.items[symbol->dict].parent && (facts & IS_IN_PARENT))
		return false;
	return (facts & IS_EXPORTED) || !has_symtab(types);
}

/* The Sun dialects have no place for a declaration, thread-local data or an indirect function. */
static bool other_side_lacks_slot(const struct collector *collector, enum side side,
				  const struct map facts[SIDE_COUNT], string_id name)
{
	const struct types *types = types_of(collector, side);

	if (!types->format->names_symbols || types_of(collector, !side)->format->names_symbols)
		return false;
	if (has_symtab(types))
		return !(map_get(&facts[side], name) & HAS_SLOT) &&
		       !(map_get(&facts[!side], name) & HAS_SLOT);
	return (map_get(&facts[!side], name) & (IS_DEFINED | HAS_SLOT)) == IS_DEFINED;
}

/* A kernel's BTF has no variables but the per-CPU ones. */
static bool omits_variables(const struct types *types)
{
	EACH (dict, &types->dicts)
		EACH (symbol, &dict->read->described)
			if (symbol->kind == SYMBOL_DATA &&
			    !text_ends_with(string_text(types->strings, symbol->section), "percpu"))
				return false;
	return types->format->is_for_tracers;
}

/* Across formats, that only one side gives a symbol a type does not show that it came or went. */
static bool other_side_omits(const struct collector *collector, enum side side,
			     const struct map facts[SIDE_COUNT], const struct typed_symbol *symbol)
{
	const uint32_t own = map_get(&facts[side], symbol->name),
		       other = map_get(&facts[!side], symbol->name);

	if (!diff_is_across_formats(collector->comparison) || (other & typed_as(symbol->kind)))
		return false;
	if ((other & IS_DEFINED) || (has_symtab(types_of(collector, side)) && !(own & IS_DEFINED)))
		return true;
	return symbol->kind == SYMBOL_DATA && collector->may_omit_variables[!side];
}

static void collect_symbols(struct collector *collector, enum side side,
			    struct map facts[SIDE_COUNT])
{
	const struct types *types = types_of(collector, side);

	EACH (symbol, &types->symbols) {
		if (!types->dicts.items[symbol->dict].is_selected ||
		    other_side_lacks_slot(collector, side, facts, symbol->name) ||
		    other_side_omits(collector, side, facts, symbol) ||
		    (collector->options->only_exported &&
		     !is_exported(types, symbol, map_get(&facts[side], symbol->name))))
			continue;
		add_item(collector,
			 catalog_item(collector->comparison, side, category_of(symbol->kind),
				      symbol->name, symbol->type, symbol->dict));
		*map_at(&facts[side], symbol->name) |= IS_LISTED;
	}
}

/* A symbol that has no type, such as one written in assembler, can still come and go. */
static void collect_untyped_exports(struct collector *collector, enum side side,
				    const struct types_file *file, struct map facts[SIDE_COUNT])
{
	if (!collector->options->only_exported || !has_symtab(types_of(collector, !side)))
		return;
	EACH (entry, &exporting_table(file)->entries) {
		uint32_t *own = map_at(&facts[side], entry->name);

		if ((*own & (IS_EXPORTED | IS_LISTED)) != IS_EXPORTED ||
		    (map_get(&facts[!side], entry->name) & IS_EXPORTED))
			continue;
		*own |= IS_LISTED;
		add_item(collector,
			 catalog_item(collector->comparison, side, category_of(entry->kind),
				      entry->name, NO_TYPE, 0));
	}
}

static bool check_slots(const struct types *types, struct error *err)
{
	EACH (symbol, &types->symbols)
		if (types->files.items->opened.is_elf &&
		    string_text(types->strings, symbol->name)[0] == '#')
			return error_raise(
				err, ERROR_NO_SYMBOL_TABLE,
				"%s: its CTF follows a symbol table that is gone, so only "
				"its types can be compared",
				types->path);
	return true;
}

static void collect_labels(struct collector *collector, enum side side)
{
	const struct types *types = types_of(collector, side);

	for (uint32_t i = 0; i < types->dicts.count; i++)
		EACH (label, &types->dicts.items[i].read->labels)
			if (types->dicts.items[i].is_selected)
				add_item(collector,
					 catalog_item(collector->comparison, side, CATEGORY_LABEL,
						      label->name, NO_TYPE, i));
}

/* A tag is compared if its target is. */
static void collect_tags(struct collector *collector, enum side side,
			 const struct map facts[SIDE_COUNT])
{
	if (!types_of(collector, !side)->format->keeps.decl_tags)
		return;
	EACH (tag, &types_of(collector, side)->tags) {
		const struct item target =
			catalog_item(collector->comparison, side,
				     tag->symbol ? category_of(tag->kind) : CATEGORY_TAG,
				     tag->symbol, tag->type, tag->dict);

		if ((!tag->symbol || (map_get(&facts[side], tag->symbol) & IS_LISTED)) &&
		    is_wanted(collector, &target))
			vec_push(collector->items,
				 catalog_item(collector->comparison, side, CATEGORY_DECL_TAG,
					      tag->phrase, NO_TYPE, tag->dict));
	}
}

static bool check_names(const struct collector *collector, struct error *err)
{
	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++)
		for (uint32_t i = 0; i < collector->options->names[subject].count; i++)
			if (!map_get(&collector->found[subject], i))
				return error_set(err, "neither file has the %s '%s'",
						 subject_name(subject),
						 collector->options->names[subject].items[i]);
	return true;
}

bool diff_collect(const struct comparison *comparison, const struct diff_options *options,
		  catalog *items, struct error *err)
{
	struct collector collector = {.comparison = comparison, .options = options, .items = items};
	struct map facts[SIDE_COUNT] = {{0}};
	struct enum_names names = {0};

	for (enum side side = 0; side < SIDE_COUNT; side++)
		if (options->only_exported &&
		    (options->compares[SUBJECT_FUNCTIONS] || options->compares[SUBJECT_OBJECTS]) &&
		    !check_slots(types_of(&collector, side), err))
			return false;
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct types *types = types_of(&collector, side);

		learn_symbols(types, &facts[side]);
		collector.may_omit_variables[side] = !has_symtab(types) && omits_variables(types);
	}
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		collect_types(&collector, side, &names);
		collect_symbols(&collector, side, facts);
		EACH (file, &types_of(&collector, side)->files)
			collect_untyped_exports(&collector, side, file, facts);
		collect_labels(&collector, side);
		collect_tags(&collector, side, facts);
	}
	catalog_sort(items);
	const bool ok = check_names(&collector, err);

	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++)
		map_free(&collector.found[subject]);
	map_free(&facts[SIDE_OLD]);
	map_free(&facts[SIDE_NEW]);
	map_free(&names.firsts);
	map_free(&names.others);
	return ok;
}
