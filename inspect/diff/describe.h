/* Puts a comparison's changes into words and into JSON. Texts last as long as the strings. */
#pragma once

#include "inspect/core/json.h"
#include "inspect/diff/compare.h"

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
