/* Turns names from a file into C identifiers, distinct within each scope. */
#pragma once

#include "common/base/map.h"
#include "common/base/string_pool.h"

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
