/* Which types a user means by a name. */
#pragma once

#include "reader/types.h"

static inline bool query_is_glob(const char *query)
{
	return strpbrk(query, "*?[");
}

/* `query` may be a glob. */
bool match_name(const char *name, const char *query);
/* The same for the type's name, with or without its keyword. */
bool match_type(const struct types *types, type_id id, const char *query);
/* Whether it is an enum with an enumerator of that very name. */
bool match_enumerator(const struct types *types, type_id id, const char *name);

/*
 * By type, whether it has one of the names; a forward, or else an enumerator, counts only for want
 * of a definition. The caller frees the array. NULL if a name matches nothing.
 */
bool *match_types(const struct types *types, const char *const *names, uint32_t count,
		  struct error *err);
