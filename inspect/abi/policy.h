/* What a project knows of its interface, and the files cannot show. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/word_file.h"
#include "inspect/abi/interface.h"

/* ---- policy.c ---- */

/* What a change is a change of. */
enum topic { TOPIC_FILE, TOPIC_VERSION, TOPIC_SYMBOL, TOPIC_TYPE, TOPIC_ANY };

/* One line of a suppression file. */
struct suppression {
	const char *path;
	uint32_t line;
	enum topic topic;
	const char *keyword; /* of a type, or NULL for any */
	const char *name;    /* a glob */
	const char *part;    /* a glob for a member or an enumerator, or NULL */
	const char *text;    /* the whole entry */
	bool is_used;
};

/* Set the strings of a zeroed one. */
struct policy {
	const struct strings *strings;
	VEC(const char *) opaque; /* globs */
	struct map headers;	  /* the base names of the public ones */
	struct map symbols;	  /* if there are any, the only names that count */
	VEC(struct suppression) suppressions;
};

/* Errors name the file, and the line if there is one. */
bool policy_add_headers(struct policy *policy, const char *folder, struct error *err);
bool policy_add_symbols(struct policy *policy, const char *path, struct error *err);
bool policy_add_suppressions(struct policy *policy, const char *path, struct error *err);
void policy_free(struct policy *policy);

/* Drops the exports that do not count. */
void policy_select(const struct policy *policy, struct interface *interface);

/* Whether a glob names this very type, as a tag or as a typedef. */
bool policy_names_opaque(const struct policy *policy, const struct type *type);
/* Whether `id`, behind a pointer, leads to a definition that no public header holds. */
bool policy_is_private(const struct policy *policy, const struct interface *interface, type_id id);

/* An interface as sorted text, to commit and review. docs/abi.md has the syntax. */

#define BASELINE_MARK "ctfkit-abi"

enum { BASELINE_VERSION = 1, BASELINE_MAX_DEPTH = 256 };

/* By bit: of `enum export_flag` up to EXPORT_GPL_ONLY, and of `enum knowledge`. */
extern const char *const baseline_flags[4], *const baseline_knowledge[4];
/* By bit of `enum integer_encoding`. */
extern const char *const baseline_encodings[3];

/* Opaque types are only declared. Errors name the file. */
bool baseline_write(struct buffer *out, const struct interface *interface,
		    const struct policy *policy, struct error *err);
/* Reads and finishes the interface. Errors name the file and the line. */
bool baseline_read(struct interface *interface, struct error *err);
