/*
 * The rules for symbols that no address led to. CTF has no addresses, and DWARF none for what was
 * inlined, folded or only declared, so these go by linkage, source file and size.
 */
#include "common/base/file.h"
#include "merge/bind/binder.h"

/* What a candidate's score depends on, so that symbols which ask alike share the answer. */
enum question {
	ASKS_FUNCTION = 1 << 0,
	ASKS_LOCAL = 1 << 1,
	ASKS_WEAK = 1 << 2,
	ASKS_OLD_VERSION = 1 << 3,
	ASKS_THREAD_LOCAL = 1 << 4,
	HAS_ADDRESS = 1 << 5,
	MAY_BE_RESOLVER = 1 << 6,
	MAY_BE_TOMBSTONED = 1 << 7, /* it lies at 0, or was folded into another */
	SIZES_MATCH = 1 << 8,
	IS_OWN_UNIT = 1 << 9,
};

enum name_mark { IS_WANTED = 1, IS_STRAY = 2, IS_THREAD_LOCAL = 4, HAS_GLOBAL = 8 };

#define DECLARED UINT32_MAX /* as a file: the bucket of a name's declarations */

struct namer {
	struct binder *binder;
	struct buckets buckets;
	struct map marks;   /* by name */
	struct map sharers; /* 1 + how many symbols lie at an open one's address, if that matters */
	struct map open_locals, statics; /* by name, how many symbols and how many candidates */
	struct map asked;		 /* a bucket and a question to an answer */
	VEC(struct answer {
		struct choice choice;
		uint32_t rest; /* the link from which others of that score are sought */
	}) answers;
};

/* ---- Indexing ---- */

/*
 * LTO takes statics out of their files, which leaves them strays, and may rename them. A bare
 * number is also what marks a function's own static, so `x.1` is taken for `x` only for want of an
 * address.
 */
static bool names_stray(const struct binder *binder, const struct symtab_entry *entry)
{
	const char *name = entry_name(binder, entry),
		   *suffix = entry->has_suffix ? strchr(name, '.') : NULL;

	if (suffix && suffix[1] > '9')
		return symbol_is_renamed(name);
	return entry->linkage == LINKAGE_LOCAL && (!suffix || entry->is_thread_local) &&
	       !text_ends_with(string_text(binder->strings, entry->file), ".c");
}

static void mark_names(struct namer *namer)
{
	const struct binder *binder = namer->binder;

	EACH (id, &binder->open) {
		const struct symtab_entry *entry = entry_at(binder, *id);

		*map_at(&namer->marks, entry->name) |= IS_WANTED;
		if (entry->linkage == LINKAGE_LOCAL)
			++*map_at(&namer->open_locals, entry->name);
		if (names_stray(binder, entry))
			*map_at(&namer->marks, source_name(binder, entry)) |=
				IS_STRAY | (entry->is_thread_local ? IS_THREAD_LOCAL : 0);
	}
	EACH (entry, &binder->symtab->entries)
		if (entry->linkage != LINKAGE_LOCAL && map_get(&namer->marks, entry->name))
			*map_at(&namer->marks, entry->name) |= HAS_GLOBAL;
}

/* A child need not be named after a source file. */
static string_id file_of_unit(const struct namer *namer, const struct map *files, uint32_t index)
{
	const struct unit_record *unit = &namer->binder->merger->units.items[index];
	const string_id file =
		string_intern(namer->binder->strings, path_base_name(unit->sort_names[1]));

	return unit->is_nameless || (unit->role == UNIT_CHILD && !map_get(files, file)) ? NO_NAME
											: file;
}

static void count_sharers(struct namer *namer)
{
	const struct binder *binder = namer->binder;

	EACH (id, &binder->open)
		*map_at(&namer->sharers, entry_at(binder, *id)->address) = 1;
	EACH (entry, &binder->symtab->entries)
		if (map_get(&namer->sharers, entry->address))
			++*map_at(&namer->sharers, entry->address);
}

static void index_candidate(struct namer *namer, candidate_id id, string_id unit_file,
			    uint32_t marks)
{
	const struct binder *binder = namer->binder;
	const struct candidate *candidate = candidate_at(binder, id);
	const struct unit_symbol *symbol = candidate->symbol;
	string_id file = symbol->linkage == LINKAGE_DECLARED ? DECLARED : NO_NAME;

	if (symbol->linkage == LINKAGE_LOCAL) {
		file = symbol->file ? symbol->file : unit_file;
		++*map_at(&namer->statics, symbol->name);
	}
	buckets_put(&namer->buckets, map_pair(file, symbol->name), id);
	/* Without LTO, a stray is more likely assembler's than a static that left no trace. */
	if (file && symbol->linkage == LINKAGE_LOCAL && (marks & IS_STRAY) &&
	    (candidate->place || binder->has_loans || binder->image->is_from_lto ||
	     (marks & IS_THREAD_LOCAL)))
		buckets_put(&namer->buckets, map_pair(NO_NAME, symbol->name), id);
	if (candidate->place == PLACE_DISCARDED && !namer->sharers.count)
		count_sharers(namer);
}

static void index_all(struct namer *namer)
{
	const struct binder *binder = namer->binder;
	SCOPED struct map files = {0};
	uint32_t unit = UINT32_MAX;
	string_id unit_file = NO_NAME;

	EACH (file, &binder->symtab->files)
		*map_at(&files, *file) = true;
	for (candidate_id id = 1; id < binder->candidates.count; id++) {
		const struct candidate *candidate = candidate_at(binder, id);

		if (candidate->is_bound || candidate->whole != id || !candidate->symbol->type)
			continue;
		const uint32_t marks = map_get(&namer->marks, candidate->symbol->name);

		if (!marks)
			continue;
		if (candidate->unit != unit)
			unit_file = file_of_unit(namer, &files, unit = candidate->unit);
		index_candidate(namer, id, unit_file, marks);
	}
}

/* ---- Scoring ---- */

static uint32_t question_of(const struct namer *namer, entry_id id)
{
	const struct symtab_entry *entry = entry_at(namer->binder, id);
	const bool may_be_resolver = namer->binder->states.items[id].names_resolver ||
				     (entry->is_indirect && !entry->has_address);

	return (entry->kind == SYMBOL_FUNCTION ? ASKS_FUNCTION : 0U) |
	       (entry->linkage == LINKAGE_LOCAL ? ASKS_LOCAL : 0U) |
	       (entry->linkage == LINKAGE_WEAK ? ASKS_WEAK : 0U) |
	       (entry->is_old_version ? ASKS_OLD_VERSION : 0U) |
	       (entry->is_thread_local ? ASKS_THREAD_LOCAL : 0U) |
	       (entry->has_address ? HAS_ADDRESS : 0U) | (may_be_resolver ? MAY_BE_RESOLVER : 0U) |
	       (!entry->address || !entry->has_address ||
				map_get(&namer->sharers, entry->address) > 2
			? MAY_BE_TOMBSTONED
			: 0U);
}

/* An address that matched no symbol tells against the candidate. */
static bool place_allows(const struct candidate *candidate, uint32_t question)
{
	switch (candidate->place) {
	case PLACE_STATIC:
		return candidate->is_folded || !(question & HAS_ADDRESS);
	case PLACE_THREAD: /* some toolchains leave the offset unrelocated */
		return question & ASKS_THREAD_LOCAL;
	case PLACE_DISCARDED:
		return question & MAY_BE_TOMBSTONED;
	default:
		return candidate->place != PLACE_REMADE;
	}
}

static bool could_be_kept(const struct namer *namer, const struct candidate *candidate,
			  uint32_t question)
{
	const struct unit_symbol *symbol = candidate->symbol;
	const bool sizes_differ = symbol->size_is_exact && !(question & SIZES_MATCH);

	if ((symbol->kind == SYMBOL_FUNCTION) != ((question & ASKS_FUNCTION) != 0))
		return false;
	if (symbol->linkage == LINKAGE_DECLARED)
		return !(question & ASKS_OLD_VERSION);
	if (!place_allows(candidate, question) ||
	    ((question & MAY_BE_RESOLVER) &&
	     namer->binder->merger->units.items[candidate->unit].role == UNIT_COMPILED))
		return false;
	/* Linkers relax code, but data of another size is another definition's. */
	if (sizes_differ && symbol->kind == SYMBOL_DATA)
		return false;
	if (question & ASKS_OLD_VERSION)
		return symbol->linkage == LINKAGE_INLINE && symbol->size_is_exact && !sizes_differ;
	if (question & ASKS_LOCAL)
		return true;
	return symbol->linkage != LINKAGE_LOCAL &&
	       symbol->linkage != (question & ASKS_WEAK ? LINKAGE_STRONG : LINKAGE_WEAK);
}

static uint32_t score(const struct namer *namer, candidate_id id, uint32_t question)
{
	const struct candidate *candidate = candidate_at(namer->binder, id);
	const struct unit_symbol *symbol = candidate->symbol;

	if (!could_be_kept(namer, candidate, question))
		return 0;
	return 1U + ((uint32_t)symbol->linkage << 4 | (question & IS_OWN_UNIT ? 8U : 0U) |
		     (symbol->size ? (question & SIZES_MATCH ? 6U : 2U) : 0U) |
		     (candidate->place != PLACE_NONE));
}

/* Of candidates that score alike, each symbol takes the next that is free. */
static struct choice ask(struct namer *namer, bucket_id bucket, uint32_t question)
{
	const struct bucket_link *links = namer->buckets.links.items;
	struct answer fresh = {0};

	if (!bucket)
		return fresh.choice;
	const uint32_t first = namer->buckets.all.items[bucket].first;
	uint32_t *known =
		links[first].next ? map_at(&namer->asked, map_pair(bucket, question)) : NULL;

	for (uint32_t link = first; link && !(known && *known); link = links[link].next)
		consider(namer->binder, &fresh.choice, links[link].candidate,
			 score(namer, links[link].candidate, question));
	if (!known)
		return fresh.choice;
	if (!*known) {
		vec_push(&namer->answers, {fresh.choice, first});
		*known = namer->answers.count;
	}
	struct answer *answer = &namer->answers.items[*known - 1];

	for (; answer->rest && candidate_at(namer->binder, answer->choice.best)->is_bound;
	     answer->rest = links[answer->rest].next)
		if (score(namer, links[answer->rest].candidate, question) == answer->choice.score)
			answer->choice.best = links[answer->rest].candidate;
	return answer->choice;
}

static struct choice better(struct choice a, struct choice b)
{
	return b.score > a.score ? b : a;
}

static struct choice choose_on(struct namer *namer, bucket_id bucket, entry_id id, uint32_t extra)
{
	if (!bucket)
		return (struct choice){0};
	const uint32_t question = question_of(namer, id) | extra;
	const bucket_id same_size = buckets_part(&namer->buckets, bucket, SPLIT_BY_SIZE,
						 entry_at(namer->binder, id)->size);

	return better(ask(namer, bucket, question), ask(namer, same_size, question | SIZES_MATCH));
}

static struct choice choose_in_file(struct namer *namer, entry_id id, string_id file,
				    string_id name)
{
	const struct binder *binder = namer->binder;
	const bucket_id bucket = buckets_find(&namer->buckets, map_pair(file, name));
	const struct symtab_entry *entry = entry_at(binder, id);
	const uint32_t unit =
		names_stray(binder, entry) ? 0 : binder->run_units.items[entry->file_run];
	const bucket_id own =
		unit ? buckets_part(&namer->buckets, bucket, SPLIT_BY_UNIT, unit - 1) : NO_BUCKET;

	return better(choose_on(namer, bucket, id, 0), choose_on(namer, own, id, IS_OWN_UNIT));
}

/* A local may be a global that the linker hid, unless that global is there too. */
static bool is_anothers(const struct namer *namer, const struct symtab_entry *entry,
			candidate_id id)
{
	return entry->linkage == LINKAGE_LOCAL &&
	       (map_get(&namer->marks, entry->name) & HAS_GLOBAL) &&
	       candidate_at(namer->binder, id)->symbol->linkage != LINKAGE_LOCAL;
}

static struct choice choose_definition(struct namer *namer, entry_id id)
{
	const struct binder *binder = namer->binder;
	const struct symtab_entry *entry = entry_at(binder, id);
	struct choice choice = {0};

	if (entry->file)
		choice = choose_in_file(namer, id, entry->file, entry->name);
	if (!choice.best)
		choice = choose_in_file(namer, id, NO_NAME, entry->name);
	if (!choice.best && names_stray(binder, entry))
		choice = choose_in_file(namer, id, NO_NAME, source_name(binder, entry));
	if (!choice.best || is_anothers(namer, entry, choice.best))
		return (struct choice){0};
	const struct candidate *best = candidate_at(binder, choice.best);

	if (binder->merger->units.items[best->unit].role != UNIT_COMPILED ||
	    size_fits(binder, best->symbol, entry))
		return choice;
	binder->states.items[id].doubt = DOUBT_SIZE;
	return (struct choice){0};
}

static struct choice choose_declaration(struct namer *namer, entry_id id)
{
	const struct binder *binder = namer->binder;
	const struct symtab_entry *entry = entry_at(binder, id);
	const struct choice choice = choose_on(
		namer, buckets_find(&namer->buckets, map_pair(DECLARED, entry->name)), id, 0);

	if (!choice.best || is_anothers(namer, entry, choice.best) ||
	    !size_fits(binder, candidate_at(binder, choice.best)->symbol, entry))
		return (struct choice){0};
	return choice;
}

/* ---- The rules ---- */

/*
 * Tied statics lie in their own units' children, where lookup by source name is still right. That
 * needs a symbol for each: if the linker dropped one, it may be the one that would be chosen.
 */
static void settle(struct namer *namer, entry_id id, struct choice choice, enum doubt_kind doubt)
{
	struct binder *binder = namer->binder;
	const struct unit_symbol *symbol = candidate_at(binder, choice.best)->symbol;
	const bool is_static =
		symbol->linkage == LINKAGE_LOCAL && symbol->name == entry_at(binder, id)->name;

	if (!choice.is_tied ||
	    (doubt == DOUBT_TIE && is_static && !merger_has_one_output(binder->merger) &&
	     map_get(&namer->statics, symbol->name) <= map_get(&namer->open_locals, symbol->name)))
		give_type(binder, id, choice.best, !choice.is_tied);
	else
		binder->states.items[id].doubt = (uint8_t)doubt;
}

static shape_id type_of(const struct binder *binder, struct choice choice)
{
	return candidate_at(binder, choice.best)->symbol->type;
}

/* As `extern char start[];`, which is how C names a place without saying what lies there. */
static bool declares_only_bytes(const struct merger *merger, const struct unit_symbol *symbol)
{
	const struct type *type =
		&merger_shape(merger, shape_unspelled(merger, symbol->type))->type;

	return symbol->kind == SYMBOL_DATA &&
	       (!symbol->size || (type->kind == KIND_ARRAY && type->size == symbol->size));
}

/*
 * A name's own declaration is better evidence than a neighbour, which may be there by folding. But
 * one that takes other parameters may be of something else that a header gave that name.
 */
static void weigh_declaration(struct namer *namer, entry_id id, struct choice there,
			      struct choice declared)
{
	struct binder *binder = namer->binder;
	const shape_id a = type_of(binder, there), b = type_of(binder, declared);

	if (types_agree(binder->merger, a, b) ||
	    declares_only_bytes(binder->merger, candidate_at(binder, declared.best)->symbol))
		settle(namer, id, there, NO_DOUBT);
	else if (entry_at(binder, id)->kind == SYMBOL_DATA ||
		 merger_shape(binder->merger, a)->type.count ==
			 merger_shape(binder->merger, b)->type.count)
		settle(namer, id, declared, NO_DOUBT);
	else
		binder->states.items[id].doubt = DOUBT_PARAMETERS;
}

static void bind_leftover(struct namer *namer, const struct occupants *occupants, entry_id id)
{
	struct binder *binder = namer->binder;
	const struct symtab_entry *entry = entry_at(binder, id);
	const struct occupant occupant = occupant_of(occupants, binder, entry);
	const struct choice there = occupant.choice, defined = choose_definition(namer, id);
	const struct choice declared = choose_declaration(namer, id);
	const bool is_sure = there.best && !there.is_tied;

	if (defined.best && !(is_sure && entry->is_versioned))
		settle(namer, id, defined, DOUBT_TIE);
	else if (is_sure &&
		 (entry->is_versioned || occupant.is_unnamed || !declared.best || declared.is_tied))
		settle(namer, id, there, NO_DOUBT);
	else if (is_sure)
		weigh_declaration(namer, id, there, declared);
	else if (declared.best)
		settle(namer, id, declared, DOUBT_DECLARATIONS);
	else if (there.best)
		settle(namer, id, there, DOUBT_FOLDED);
}

/* The sure cases go first, since they tell which unit a file is and what an alias stands for. */
void bind_by_name(struct binder *binder)
{
	struct namer namer = {.binder = binder, .buckets.binder = binder};
	struct occupants occupants = {0};

	mark_names(&namer);
	index_all(&namer);
	EACH (id, &binder->open) {
		if (entry_at(binder, *id)->is_versioned ||
		    binder->states.items[*id].doubt == DOUBT_TIE)
			continue;
		const struct choice choice = choose_definition(&namer, *id);

		if (choice.best && !choice.is_tied)
			give_type(binder, *id, choice.best, true);
	}
	close_typed(binder);
	occupants_find(&occupants, binder);
	EACH (id, &binder->open)
		if (binder->states.items[*id].doubt != DOUBT_TIE)
			bind_leftover(&namer, &occupants, *id);
	close_typed(binder);
	occupants_free(&occupants);
	buckets_free(&namer.buckets);
	map_free(&namer.marks);
	map_free(&namer.sharers);
	map_free(&namer.open_locals);
	map_free(&namer.statics);
	map_free(&namer.asked);
	vec_free(&namer.answers);
}
