/*
 * What differs between two files. Types and symbols are matched by name; where a name has several
 * variants, each must have its equal on the other side.
 */
#pragma once

#include "inspect/diff/catalog.h"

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

enum verdict { VERDICT_CHANGED, VERDICT_REMOVED, VERDICT_ADDED };

/* A name that the two sides do not agree on. A changed item has the pair that differs. */
struct mismatch {
	struct item item;
	enum verdict verdict;
	bool is_variant;  /* the other side has the name, in other forms */
	bool is_declared; /* the other side has only a forward */
};

struct diff {
	struct types *sides[SIDE_COUNT];
	struct comparison comparison;
	VEC(struct mismatch) mismatches;
};

/* The inputs share their strings, and are settled here. Errors name the file. Free the diff even
 * after a failure. */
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
