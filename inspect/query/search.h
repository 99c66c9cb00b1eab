/* Questions that are answered by rows. With a non-null `json`, the rows go into its open array. */
#pragma once

#include "inspect/core/json.h"
#include "reader/types.h"

struct search {
	FILE *out;
	struct json *json;
	const struct types *types; /* settled, but for search_members() */
	const struct warning_sink *warnings;
};

enum list_order { LIST_BY_NAME, LIST_BY_SIZE, LIST_BY_HOLES };

/* Those that take a `name`, which may be a glob, fail if no type has it. */

/* Each path to a member that holds the byte. */
bool search_offset(const struct search *search, const char *name, uint64_t byte, struct error *err);
/* The members that are of the type or an array of it, or else that point to it. */
bool search_users(const struct search *search, const char *name, bool by_pointer,
		  struct error *err);
/* The layout of each type, for JSON only. */
bool search_describe(const struct search *search, const char *name, struct error *err);
void search_list(const struct search *search, enum list_order order);
void search_members(const struct search *search);
