/*
 * Binding gives each symbol of the ELF file the type of the definition that the linker kept. A name
 * is not enough to find that:
 *
 *	a.c	static int count;			its symbol lies where a.c's DWARF says
 *	b.c	static long count;			and this one where b.c's does
 *	c.c	__attribute__((weak)) int limit;	overridden, so it describes no symbol
 *	d.c	long limit = 9;
 *
 * Each description in a unit is a *candidate*, and each symbol in the table an *entry*. The rules
 * run in turn over the entries that are still *open*, the surest evidence first:
 *
 *	by_address.c	a definition of that name lies at the symbol's address
 *	by_name.c	by linkage, source file and size, where there is no address, as in CTF
 *	resolvers.c	an IFUNC takes the type that its resolver returns
 *	no_symtab.c	without a symbol table, the strongest definition of each name counts
 *
 * A wrong type is worse than none, so no rule guesses. ledger.c then accounts for what is left.
 */
#pragma once

#include "merge/state.h"

/* An index into a binder's candidates, and one into its symbol table. */
typedef uint32_t candidate_id;
typedef uint32_t entry_id;

enum { NO_CANDIDATE = 0 };

#define NO_TYPE_MESSAGE "the DWARF gives '%s' no type; compile with -g, not -g1"

/* A description that a symbol might take. */
struct candidate {
	const struct unit_symbol *symbol;
	uint64_t address;
	uint32_t unit;
	candidate_id whole; /* itself, or for a fragment the function's first range */
	candidate_id next;  /* with the same name and address */
	uint8_t place;
	bool is_bound;
	bool is_seen;	/* a symbol of its name lies at its address */
	bool is_folded; /* with other statics of its name, so that only its file tells it apart */
};

/* Why a symbol that seemed to have a type was given none. */
enum doubt_kind {
	NO_DOUBT,
	DOUBT_TIE,
	DOUBT_SIZE,
	DOUBT_FOLDED,
	DOUBT_DECLARATIONS,
	DOUBT_PARAMETERS
};

struct entry_state {
	bool is_typed;
	bool names_resolver; /* an IFUNC whose name the DWARF gives to its resolver */
	uint8_t doubt;
};

/* The open symbols that start at one address. */
struct extent {
	uint64_t address, size; /* of the largest */
	uint32_t first, count;	/* a range of the binder's `sorted` */
	const char *suffixed; /* the name of one that the compiler may have derived from another */
	uint8_t space;
};

/* The work for one image. */
struct binder {
	struct merger *merger;
	const struct strings *strings;
	const struct image *image;
	const struct symtab *symtab; /* the image's */
	uint32_t first_binding;
	VEC(struct candidate) candidates;
	VEC(struct entry_state) states;
	index_list open; /* the entries that have no type yet */
	/* A third of a kernel's symbols are prefixes. Only one that a candidate names is opened. */
	uint32_t prefix_count;
	VEC(bool) is_candidate; /* by name */
	/* For an STT_FILE's run of symbols, 1 + the unit that it proved to be. */
	index_list run_units;
	bool has_stored_units;
	struct map stored_variables; /* their globals, by name: the first of a chain */
	bool has_loans;		     /* see `origin` in struct unit_symbol */
	VEC(struct sorted_entry {
		uint64_t address;
		entry_id entry;
		uint8_t space;
	}) sorted;
	VEC(struct extent) extents;
};

/* The best candidate so far. */
struct choice {
	candidate_id best;
	uint32_t score;
	bool is_tied; /* with one of another type */
};

static inline struct candidate *candidate_at(const struct binder *binder, candidate_id id)
{
	return &binder->candidates.items[id];
}

static inline const struct symtab_entry *entry_at(const struct binder *binder, entry_id id)
{
	return &binder->symtab->entries.items[id];
}

static inline const char *entry_name(const struct binder *binder, const struct symtab_entry *entry)
{
	return string_text(binder->strings, entry->name);
}

/* ---- evidence.c ---- */

/* The entry's name in the source, if anything has interned that. */
string_id source_name(const struct binder *binder, const struct symtab_entry *entry);
/* What lies under a type's typedefs and qualifiers. */
shape_id shape_unspelled(const struct merger *merger, shape_id id);
/* Whether two types differ at most in typedefs, qualifiers and omitted array bounds. */
bool types_agree(const struct merger *merger, shape_id a, shape_id b);
/* The same, and for variables from CTF, whether their units define the struct alike. */
bool descriptions_agree(const struct merger *merger, const struct unit_symbol *a,
			const struct unit_symbol *b);
/* Whether data of the described type can be what the entry's size says. */
bool size_fits(const struct binder *binder, const struct unit_symbol *symbol,
	       const struct symtab_entry *entry);
void consider(const struct binder *binder, struct choice *choice, candidate_id id, uint32_t score);

/* ---- extents.c ---- */

/* Lists the extents of the entries that are now open. */
void extents_update(struct binder *binder);
/* The extent that holds the candidate's address, or NULL. */
const struct extent *extent_of(const struct binder *binder, const struct candidate *candidate);
/* Whether what lies there is the compiler's own version of the candidate, such as a clone. */
bool is_derived_from(const struct binder *binder, const struct extent *extent,
		     const struct candidate *candidate);

/* ---- bind.c ---- */

/* `is_certain` is false where the candidate may as well belong to another symbol of its name. */
void give_type(struct binder *binder, entry_id entry, candidate_id id, bool is_certain);
/* Takes the typed entries off the open list. */
void close_typed(struct binder *binder);

/* ---- The rules ---- */

void bind_by_address(struct binder *binder);
void bind_by_name(struct binder *binder);
void bind_by_resolver(struct binder *binder);
void bind_without_symtab(struct binder *binder);
void balance_ledger(struct binder *binder, struct ledger *ledger);

/* What lies at the addresses of the open entries, under other names. A zeroed one is empty. */
struct occupants {
	struct symbol_index index;
	VEC(struct occupant {
		struct choice choice;
		bool is_unnamed; /* a definition that no symbol bears the name of */
	}) all;
};

void occupants_find(struct occupants *occupants, struct binder *binder);
struct occupant occupant_of(const struct occupants *occupants, const struct binder *binder,
			    const struct symtab_entry *entry);
void occupants_free(struct occupants *occupants);

/* ---- buckets.c ---- */

/*
 * Lists of candidates that share a name. Thousands of units may each have a static of one name, so
 * a list is split on demand, and each symbol looks only at the part that concerns it.
 */

typedef uint32_t bucket_id;

enum { NO_BUCKET = 0 };

enum bucket_split { SPLIT_BY_SIZE, SPLIT_BY_UNIT };

/* Zero it, then set `binder`. */
struct buckets {
	const struct binder *binder;
	struct map by_key;
	struct symbol_index parts;
	VEC(struct bucket {
		uint32_t first, last; /* links */
		bool is_split[2];
	}) all;
	VEC(struct bucket_link {
		candidate_id candidate;
		uint32_t next; /* 0 at the end */
	}) links;
};

void buckets_put(struct buckets *buckets, uint64_t key, candidate_id candidate);
/* The part of a bucket whose candidates have that size or unit. */
bucket_id buckets_part(struct buckets *buckets, bucket_id bucket, enum bucket_split split,
		       uint64_t value);
void buckets_free(struct buckets *buckets);

static inline bucket_id buckets_find(const struct buckets *buckets, uint64_t key)
{
	return map_get(&buckets->by_key, key);
}
