/*
 * Compares the types of two models, or of one with itself.
 *
 * A type's *spelling* is a number for the way that C would refer to it: `const struct s *` has the
 * same spelling in both files, whatever `struct s` holds there. Two types are compared as a *pair*.
 * Where two of their parts have different spellings, the pair has a *change*. Where the spellings
 * agree, the parts form a further pair, to which this one has a *link*. So a change is found once,
 * in the type that was edited, and every pair that reaches it along links *differs*. A forward
 * equals any definition of its tag.
 */
#pragma once

#include "inspect/core/json.h"
#include "reader/types.h"

/* ---- compare.c ---- */

enum side { SIDE_OLD, SIDE_NEW, SIDE_COUNT };

enum change_kind {
	CHANGE_KIND,
	CHANGE_SIZE,
	CHANGE_ENCODING,
	CHANGE_TYPE, /* of a symbol, a typedef or a member */
	CHANGE_OFFSET,
	CHANGE_WIDTH, /* 0 is not a bit-field */
	CHANGE_NAME,  /* of a member */
	CHANGE_MEMBER_ADDED,
	CHANGE_MEMBER_REMOVED,
	CHANGE_VALUE,
	CHANGE_ENUMERATOR_ADDED,
	CHANGE_ENUMERATOR_REMOVED,
	CHANGE_RESULT,
	CHANGE_PARAMETER,
	CHANGE_PARAMETER_ADDED,
	CHANGE_PARAMETER_REMOVED,
	CHANGE_VARIADIC,
	CHANGE_KIND_COUNT
};

struct change {
	enum change_kind kind;
	string_id name;	   /* of the member or enumerator */
	uint32_t position; /* of that or of the parameter, from 1; 0 for the type as a whole */
	uint64_t values[SIDE_COUNT];  /* numbers, types or names, by the kind */
	uint64_t offset;	      /* of a member that was added or removed */
	bool is_unsigned[SIDE_COUNT]; /* an enumerator's value */
};

struct link {
	uint32_t from, to;
	uint32_t next_referrer; /* another link to the same pair, or 0 */
	string_id member;
};

struct pair {
	type_id types[SIDE_COUNT];
	uint32_t first_link, link_count, first_change, change_count;
	uint32_t first_referrer; /* a link, or 0 */
	/* If all that changed is what a resized member pushed along: its position, from 1. */
	uint32_t cause;
	bool differs;
};

struct comparison {
	const struct types *sides[SIDE_COUNT];
	bool ignores_integer_names;
	struct side_facts {
		type_id *cores; /* without qualifiers */
		uint32_t *spellings;
		uint64_t *hashes; /* equal types nearly always agree on it, and others seldom */
	} facts[SIDE_COUNT];
	/* Item 0 of the first two is a placeholder. */
	VEC(struct pair) pairs;
	VEC(struct link) links;
	VEC(struct change) changes;
	struct map known, names;
	uint64_t work, work_limit;
};

void comparison_init(struct comparison *comparison, const struct types *old,
		     const struct types *new, bool ignores_integer_names);
void comparison_free(struct comparison *comparison);

/* Compares two types and all that they reach. Returns their pair. */
uint32_t compare(struct comparison *comparison, type_id old, type_id new);

static inline const struct pair *comparison_pair(const struct comparison *comparison,
						 uint32_t index)
{
	return &comparison->pairs.items[index];
}

/* Whether there is time for a comparison that is only a guess. */
static inline bool comparison_can_guess(const struct comparison *comparison)
{
	return comparison->work < comparison->work_limit / 4;
}

/* Pairs can outnumber types quadratically. Past a limit the results are void, and this fails. */
bool comparison_check(const struct comparison *comparison, struct error *err);

/* Fills `facts`; part of comparison_init(). */
void comparison_survey(struct comparison *comparison);

/* ---- describe.c ---- */

/* Puts a comparison's changes into words and into JSON. Texts last as long as the strings. */

/* "struct s", "typedef t", "enum { FIRST, ... }". */
const char *describe_type(const struct types *types, type_id id);
/* "member 'x': type int -> long". */
const char *describe_change(const struct comparison *comparison, const struct change *change);
/* "member 'x'", for the old side's member at `position`. */
const char *describe_member(const struct comparison *comparison, const struct pair *pair,
			    uint32_t position);

/* Adds the pair's changes as an array. */
void describe_in_json(struct json *json, const struct comparison *comparison,
		      const struct pair *pair);
