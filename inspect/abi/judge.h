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
	bool is_growth; /* a break only because the struct is now longer */
};

/* An index into the subjects. */
typedef uint32_t subject_id;

enum { NO_SUBJECT, HIDDEN_SUBJECT }; /* the second answers for all that the user's rules hide */

/* How an export or a type ends in the account. Of two that apply, the later holds. */
enum outcome {
	OUTCOME_JUDGED,
	OUTCOME_HIDDEN,
	OUTCOME_UNJUDGED,
	OUTCOME_UNDESCRIBED, /* as assembler is, or a struct that is only ever declared */
	OUTCOME_COUNT
};

/* The ways in which clients have a type. */
enum use_kind { USED_BY_POINTER = 1, USED_BY_VALUE = 2, USED_AS_ARM = 4 };

struct judged {
	enum topic topic;
	const char *keyword; /* "struct ", "function " */
	string_id name;	     /* in OLD; with its version, or for an anonymous type a path to it */
	string_id short_name;
	string_id library; /* or module, if folders are compared */
	type_id types[BOTH];
	VEC(struct remark) remarks;
	index_list users;
	subject_id cause;
	uint32_t symbol_count, type_count; /* of those in OLD that it answers for */
	enum outcome outcome;
	uint8_t uses;
	bool is_unbound, is_untyped; /* of a symbol */
};

struct judge {
	const struct package *packages; /* OLD and NEW */
	const struct policy *policy;
	const struct strings *strings;
	VEC(struct judged) subjects;

	/* The rest is for the library at hand, and the one in which its exports are being sought.
	 */
	const struct interface *sides[BOTH];
	string_id library;	 /* its name, if it is one of a folder's */
	uint8_t knows;		 /* what both do */
	subject_id first_export; /* the others follow in order */
	uint32_t unbound_count;
	struct map pairs;      /* of types, to their subjects */
	struct map signatures; /* the pairs met in the current use */
	index_list pending, doubtful;
	type_id *partners;   /* see namesakes.c */
	subject_id *keepers; /* see account.c */
	VEC(struct cover {
		type_id type;
		subject_id subject;
	}) covers;
	struct speller spellers[BOTH];
};

void judge_run(struct judge *judge, const struct package sides[BOTH], const struct policy *policy);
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
	judge_note(                                                                                \
		judge, id,                                                                         \
		(struct remark){grade, part, text_intern((judge)->strings, __VA_ARGS__), false})

subject_id judge_add_library(struct judge *judge, string_id name);
subject_id judge_add_export(struct judge *judge, const struct exported *symbol);

/* Against the library's own successor; and those that it lacks, against one that it needs. */
void judge_exports(struct judge *judge);
void judge_moved_exports(struct judge *judge);

/* A place where a subject has a type on each side. */
struct use {
	subject_id owner;
	string_id part;
	const char *role; /* "member", "result"; or NULL for the owner's own type */
	type_id types[BOTH];
	bool is_bit_field;
	bool is_arm; /* of a union, and with no name by which to allocate it */
};

/* Returns the subject that is held there by value, if any. */
subject_id judge_use(struct judge *judge, const struct use *use);
/* The same for the types of two exported functions. */
void judge_signatures(struct judge *judge, subject_id owner, type_id old, type_id new);
/* Has two tagged types judged in their turn. */
void judge_pair_types(struct judge *judge, subject_id user, type_id old, type_id new);
/* Says how the alignment changed, if that can harm an old program. Otherwise NULL. */
const char *judge_alignments(const struct judge *judge, type_id old, type_id new);
void judge_record(struct judge *judge, subject_id id);
void judge_enum(struct judge *judge, subject_id id);

/* ---- namesakes.c ---- */

/* For a subject of which one side lacks a definition. Returns false to be asked again last. */
bool judge_namesakes(struct judge *judge, subject_id id, bool may_doubt);
void judge_public_enums(struct judge *judge);

/* ---- account.c ---- */

/* The subject has judged this type of OLD, but not those that it refers to. */
#define account_keep(judge, type, subject) ((judge)->keepers[type] = (subject))
/* The subject answers for this type and all that it reaches, as far as no other does. */
#define account_cover(judge, type, subject) vec_push(&(judge)->covers, {type, subject})
void account_close(struct judge *judge);

/* ---- calling.c ---- */

/* How a machine's calling convention treats a value. */

/* Two types of one size travel in the same places if their classes are equal. */
uint64_t calling_class(const struct interface *interface, type_id id);

/* Whether a caller that expects no result is unharmed by one of this type. */
bool calling_can_ignore(const struct interface *interface, type_id id);

/* On x86, `long double` and `_Float128` have one size and nothing else in common. */
bool calling_is_x87(const struct interface *interface, const struct type *type);
