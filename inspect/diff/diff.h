/*
 * What differs between two files. Types and symbols are matched by name; where a name has several
 * variants, each must have its equal on the other side.
 */
#pragma once

#include "inspect/diff/compare.h"
#include "reader/types.h"

/* ---- catalog.c ---- */

/* Named things, sorted so that all the variants of one name, from both sides, lie together. */

enum category {
	CATEGORY_TAG,
	CATEGORY_ORDINARY, /* typedefs and base types */
	CATEGORY_ENUM,	   /* without a tag: an enumerator serves as the name */
	CATEGORY_FUNCTION,
	CATEGORY_OBJECT,
	CATEGORY_LABEL,
	CATEGORY_DECL_TAG, /* its name says what it is on */
};

struct item {
	const char *text; /* of the name */
	uint64_t hash;
	string_id name;
	type_id type;
	uint32_t dict;
	uint32_t pair; /* for the caller */
	uint8_t category, side;
	bool is_declaration; /* these come after a side's definitions, which are in hash order */
};

typedef VEC(struct item) catalog;

struct item catalog_item(const struct comparison *comparison, enum side side,
			 enum category category, string_id name, type_id type, uint32_t dict);
/* False for a type that has no name to be listed under. */
bool catalog_type_item(const struct comparison *comparison, enum side side, type_id id,
		       struct item *item);

void catalog_sort(catalog *items);
/* The index after the last item that has the name and category of the one at `first`. */
uint32_t catalog_group_end(const catalog *items, uint32_t first);

/* ---- diff.c ---- */

enum subject {
	SUBJECT_TYPES,
	SUBJECT_FUNCTIONS,
	SUBJECT_OBJECTS,
	SUBJECT_LABELS,
	SUBJECT_DECL_TAGS,
	SUBJECT_COUNT
};

struct diff_options {
	bool compares[SUBJECT_COUNT];
	VEC(const char *) names[SUBJECT_COUNT]; /* if there are any, only these */
	bool ignores_integer_names;
	bool ignores_additions;
	bool only_exported;
};

enum fate { FATE_CHANGED, FATE_REMOVED, FATE_ADDED };

/* A name that the two sides do not agree on. A changed item has the pair that differs. */
struct mismatch {
	struct item item;
	enum fate fate;
	bool is_variant;  /* the other side has the name, in other forms */
	bool is_declared; /* the other side has only a forward */
};

struct diff {
	struct types *sides[SIDE_COUNT];
	struct comparison comparison;
	VEC(struct mismatch) mismatches;
};

/*
 * The inputs share their strings, and are settled here. Errors name the file. Free the diff even
 * after a failure.
 */
bool diff_run(struct diff *diff, struct types inputs[SIDE_COUNT],
	      const struct diff_options *options, struct error *err);
void diff_free(struct diff *diff);

/* The sorted names to compare; part of diff_run(). Fails if an option names what neither has. */
bool diff_collect(const struct comparison *comparison, const struct diff_options *options,
		  catalog *items, struct error *err);

/* Whether one side is CTF and the other BTF, which list different symbols of one program. */
static inline bool diff_is_across_formats(const struct comparison *comparison)
{
	return comparison->sides[SIDE_OLD]->format->is_for_tracers !=
	       comparison->sides[SIDE_NEW]->format->is_for_tracers;
}

static inline enum subject subject_of(enum category category)
{
	return category <= CATEGORY_ENUM
		       ? SUBJECT_TYPES
		       : (enum subject)(category - CATEGORY_FUNCTION + SUBJECT_FUNCTIONS);
}

static inline const char *subject_name(enum subject subject)
{
	static const char *const names[SUBJECT_COUNT] = {"type", "function", "object", "label",
							 "tag"};

	return names[subject];
}

/* ---- findings.c ---- */

/* Traces a diff's mismatches to their roots: each edit once, with the symbols that it reaches. */

struct finding {
	enum subject subject;
	enum fate fate;
	string_id title;		 /* "struct s", "struct s.inner", "function f" */
	const struct mismatch *mismatch; /* NULL for a type that was reached from another name */
	index_list pairs;		 /* with the same changes; none if added or removed */
	index_list symbols;		 /* the nearest mismatches that reach them */
	uint32_t symbol_count;
	bool is_count_exact;
};

typedef VEC(struct finding) finding_list;

/* Each finding lists at most `max_symbols`. */
void findings_trace(finding_list *findings, const struct diff *diff, uint32_t max_symbols);
void findings_free(finding_list *findings);

void findings_print(FILE *out, const finding_list *findings, const struct diff *diff);
void findings_print_json(FILE *out, const finding_list *findings, const struct diff *diff);

/* ---- conflicts.c ---- */

/* Lists the names that one file defines in several ways, and how the ways differ. */

/* Errors do not name the file. */
bool conflicts_print(FILE *out, const struct types *types, bool as_json, struct error *err);
