/*
 * What must be settled before a header can be printed:
 *
 *   repair   replace what C cannot declare, such as an array of an incomplete type
 *   name     give each tag, typedef and enumerator an identifier of its own
 *   order    put each declaration after those that it needs
 *   inline   write anonymous types in place, unless that would be too deep or too long
 *   align    find the structs that need packing
 *   calls    find the functions that a call through the header would get wrong
 */
#pragma once

#include "common/base/map.h"
#include "common/base/string_pool.h"
#include "reader/types.h"

/* ---- identifiers.c ---- */

/* Turns names from a file into C identifiers, distinct within each scope. */

/* Each struct's members have a further scope. */
enum { SCOPE_TAGS, SCOPE_ORDINARY, FIRST_MEMBER_SCOPE };

struct identifiers {
	const struct strings *strings;
	struct map reserved;
	struct map expected, taken; /* sets of a scope and a name */
	struct map suffixes;	    /* the same keys to how many suffixes have been tried */
	uint32_t member_scopes;
};

void identifiers_init(struct identifiers *identifiers, const struct strings *strings);
void identifiers_free(struct identifiers *identifiers);

/* Says that the file has this name, so that no name of ours takes its place. */
void identifiers_expect(struct identifiers *identifiers, uint32_t scope, string_id name);
/* The name itself if it is valid and free; otherwise something like `name___2`. */
const char *identifiers_claim(struct identifiers *identifiers, uint32_t scope, string_id name);
/* The same for a name that is not from the file. */
const char *identifiers_invent(struct identifiers *identifiers, uint32_t scope, const char *name);

static inline uint32_t identifiers_new_scope(struct identifiers *identifiers)
{
	return FIRST_MEMBER_SCOPE + identifiers->member_scopes++;
}

/* ---- plan.c ---- */

/*
 * Only DWARF records alignment, and only where it is stated. Targets differ: a `double` needs 4 or
 * 8. The header is made to hold for anything between two bounds, by padding what the lower would
 * not place and packing what the upper would move.
 */
struct alignment {
	uint32_t least, most;
	bool is_packed;
};

/* A type must be declared for a pointer or a typedef to refer to it, and complete to be held. */
enum need { NEED_DECLARED, NEED_COMPLETE, NEED_COUNT };

struct plan {
	struct types *types;
	bool is_for_narrow_kernel; /* for BPF programs, whose `long` is wider than the file's */
	struct identifiers identifiers;
	/* By type: what stands for it, such as "struct s"; none if it is written in place. */
	string_id *names;
	index_list steps; /* in order: a type times NEED_COUNT, plus a need */
	struct alignment *alignments;
	type_id byte_type, wide_type, widest_type;
	type_id unknown_parameter; /* a `void *` that stands for a parameter of no size */
	string_id uncallable_name; /* among `names`, for those functions' types; or none */
};

/* Free the plan even after a failure. */
bool plan_make(struct plan *plan, struct types *types, bool is_for_bpf,
	       const struct warning_sink *warnings, struct error *err);
/* Drops the steps, and the names, that the selected types do not need. */
void plan_narrow(struct plan *plan, const bool *is_selected);
void plan_free(struct plan *plan);

enum member_form {
	FORM_PLAIN,
	FORM_BIT_FIELD,
	FORM_BYTES,    /* its type is incomplete or too large, so bytes fill its room */
	FORM_LEFT_OUT, /* no declaration could put it where it is said to be */
};

struct placement {
	struct field field;
	enum member_form form;
};

/* `*end` starts at 0, and follows the bits that the members so far take. */
struct placement plan_place(const struct plan *plan, const struct type *record, uint32_t index,
			    uint64_t *end);

/* Where the padding before a field begins, if the members so far end at `end`. It may be empty. */
uint64_t plan_padding_start(const struct plan *plan, type_id record, const struct field *field,
			    uint64_t end);
/* Whether padding must follow the last member. */
bool plan_pads_end(const struct plan *plan, type_id record, uint64_t end);

/* The alignment that the header states for a record or a typedef, or 0. */
uint32_t plan_stated_alignment(const struct plan *plan, type_id id);

/* For a header whose functions may be called. */
void plan_calls(struct plan *plan);

/* Steps of plan_make(), in other files. */
bool plan_repair(struct plan *plan, const struct warning_sink *warnings, struct error *err);
/* How C spells a base type of this size and encoding, or NULL if it has none. */
const char *base_type_spelling(const struct plan *plan, const struct type *type);
void plan_align(struct plan *plan);
