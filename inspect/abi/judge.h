/*
 * The judge pairs each old export with the symbol that the loader would give its clients, and then
 * the types that the two reach. Each pair of symbols or of named types is a subject, which gets
 * remarks about its own changes only, and knows who uses it.
 */
#pragma once

#include "common/base/text.h"
#include "inspect/abi/interface.h"
#include "inspect/abi/policy.h"
#include "inspect/core/spell.h"

/* ---- judge.c ---- */

enum { BEFORE, AFTER, BOTH }; /* OLD and NEW */

/* In the order of the report. */
enum grade {
	GRADE_BREAK,
	GRADE_COMPATIBLE,
	GRADE_UNKNOWN,	/* not compared */
	GRADE_ACCEPTED, /* by a suppression */
	GRADE_COUNT,
	GRADE_FOLLOWS, /* a break that the subject's `cause` accounts for */
};

struct remark {
	enum grade grade;
	string_id part; /* the member or enumerator that it is about, if any */
	string_id text;
};

/* An index into the subjects. */
typedef uint32_t subject_id;

enum { NO_SUBJECT = 0 };

struct judged {
	enum topic topic;
	const char *keyword; /* "struct ", "function " */
	string_id name;	     /* in OLD; with its version, or for an anonymous type a path to it */
	string_id short_name;
	type_id types[BOTH];
	VEC(struct remark) remarks;
	index_list users;
	subject_id cause;
};

struct judge {
	const struct interface *sides[BOTH];
	const struct policy *policy;
	const struct strings *strings;
	uint8_t knows; /* what both sides do */
	VEC(struct judged) subjects;
	uint32_t symbol_count; /* of OLD */

	/* The judge's own. */
	struct map pairs;      /* of types, to their subjects */
	struct map signatures; /* the pairs met in the current use */
	index_list pending;
	struct speller spellers[BOTH];
};

void judge_run(struct judge *judge, const struct interface sides[BOTH],
	       const struct policy *policy);
void judge_free(struct judge *judge);

/* ---- For the judge's own files ---- */

/* Adding a subject moves them. */
static inline struct judged *judge_subject(const struct judge *judge, subject_id id)
{
	return &judge->subjects.items[id];
}

subject_id judge_add(struct judge *judge, enum topic topic, const char *keyword, string_id name);
void judge_link(struct judge *judge, subject_id user, subject_id used);
void judge_note(struct judge *judge, subject_id id, struct remark remark);
/* The same, with the text as for printf(). */
#define judge_remark(judge, id, grade, part, ...)                                                  \
	judge_note(judge, id,                                                                      \
		   (struct remark){grade, part, text_intern((judge)->strings, __VA_ARGS__)})

void judge_exports(struct judge *judge);

/* A place where a subject has a type on each side. */
struct use {
	subject_id owner;
	string_id part;
	const char *role; /* "member", "result"; or NULL for the owner's own type */
	type_id types[BOTH];
	bool is_bit_field;
};

/* Returns the subject that is held there by value, if any. */
subject_id judge_use(struct judge *judge, const struct use *use);
/* The same for the types of two exported functions. */
void judge_signatures(struct judge *judge, subject_id owner, type_id old, type_id new);
void judge_record(struct judge *judge, subject_id id);
void judge_enum(struct judge *judge, subject_id id);

/* ---- calling.c ---- */

/* How a machine's calling convention treats a value. */

/* Two types of one size travel in the same places if their classes are equal. */
uint64_t calling_class(const struct interface *interface, type_id id);

/* Whether a caller that expects no result is unharmed by one of this type. */
bool calling_can_ignore(const struct interface *interface, type_id id);

/* On x86, `long double` and `_Float128` have one size and nothing else in common. */
bool calling_is_x87(const struct interface *interface, const struct type *type);
