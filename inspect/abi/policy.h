/* What a project knows of its interface, and the files cannot show. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/word_file.h"
#include "inspect/abi/interface.h"

/* What a change is a change of. */
enum topic { TOPIC_FILE, TOPIC_VERSION, TOPIC_SYMBOL, TOPIC_TYPE, TOPIC_ANY };

/* One line of a suppression file. */
struct suppression {
	const char *path;
	uint32_t line;
	uint32_t next; /* 1 + the index of another that starts alike */
	enum topic topic;
	const char *keyword; /* of a type, or NULL for any */
	const char *name;    /* a glob */
	const char *part;    /* a glob for a member or an enumerator, or NULL */
	const char *text;    /* the whole entry */
	bool is_for_growth, is_used;
};

/* A symbol that a list names, or that a file imports. */
struct wanted {
	struct import import;
	const char *path; /* of that */
	uint32_t next;	  /* 1 + the index of another of its name */
	bool is_listed, is_in_old, is_in_new;
};

/* Set the strings of a zeroed one. */
struct policy {
	const struct strings *strings;
	VEC(const char *) opaque; /* globs */
	bool has_only_idle_globs; /* which is an error, unless there is a break to report */
	const char *header_folder;
	struct map headers;	   /* the base names of the public ones */
	struct map header_words;   /* to a set of `enum word_use` */
	VEC(struct wanted) wanted; /* if there are any, the only symbols that count */
	struct map first_wanted;   /* by name, to 1 + an index */
	struct map needed;	   /* the libraries that the importers name */
	VEC(struct suppression) suppressions;
	struct map first_suppression;
};

/* Below, errors name the file, and the line if there is one. */

/* ---- policy.c ---- */

bool policy_add_symbols(struct policy *policy, const char *path, struct error *err);
bool policy_add_importer(struct policy *policy, const char *path, struct error *err);
void policy_free(struct policy *policy);

/*
 * Drops the exports that do not count, and lists the public enums, in OLD and in NEW if there are
 * two sides. Fails if the headers or a list select nothing.
 */
bool policy_apply(struct policy *policy, struct package *sides, uint32_t count,
		  const struct warning_sink *warnings, struct error *err);

/* Whether a glob names this very type, as a tag or as a typedef. */
bool policy_names_opaque(const struct policy *policy, const struct type *type);

/* ---- headers.c ---- */

bool policy_add_headers(struct policy *policy, const char *folder, struct error *err);
/* Lists the public enums. Returns whether the headers have anything to do with the library. */
bool policy_apply_headers(const struct policy *policy, struct interface *interface);
bool policy_headers_define(const struct policy *policy, const struct type *tag);
/* Whether `id`, behind a pointer, leads to a definition that no public header holds. */
bool policy_is_private(const struct policy *policy, const struct interface *interface, type_id id);

/* ---- suppressions.c ---- */

/* What a suppression may be about. */
struct change_name {
	enum topic topic;
	const char *keyword;
	string_id name, short_name, library, part;
	bool is_growth;
};

bool policy_add_suppressions(struct policy *policy, const char *path, struct error *err);
/* Marks each entry that accepts it as used. */
bool policy_accepts(struct policy *policy, const struct change_name *change);

/* ---- baseline_write.c and baseline_read.c ---- */

/* An interface as sorted text, to commit and review. docs/abi.md has the syntax. */

#define BASELINE_MARK "ctfkit-abi"

enum { BASELINE_VERSION = 2, BASELINE_MAX_DEPTH = 256 };

/* By bit: of `enum export_flag` up to EXPORT_DESCRIBED, and of `enum knowledge`. */
extern const char *const baseline_flags[5], *const baseline_knowledge[6];
/* By bit of `enum integer_encoding`. */
extern const char *const baseline_encodings[3];

/* Opaque types are only declared. Errors name the file. */
bool baseline_write(struct buffer *out, const struct package *package, const struct policy *policy,
		    struct error *err);
/* Adds and finishes the package's libraries. Errors name the file and the line. */
bool baseline_read(struct package *package, struct error *err);
