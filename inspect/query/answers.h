/*
 * Each unit that disagrees with the parent has its own copy of a type, so 75 units may give one
 * answer. This gathers the distinct texts, each with the units that gave it.
 */
#pragma once

#include <stdio.h>

#include "reader/types.h"

struct answer {
	string_id text;
	type_id type;	  /* the first that gave it */
	index_list units; /* their names */
	bool is_shared; /* the parent gives it too, so it holds for every unit that does not differ
			 */
};

struct answers {
	const struct types *types;
	VEC(struct answer) all; /* in the order in which they were first given */
	struct map by_text;
	FILE *stream;
	char *text;
	size_t size;
};

/* Where to write the next. `answers` is zeroed but for `types`. */
FILE *answers_begin(struct answers *answers);
/* It is about `type`, and comes from `dict`. `source` is a static's file, or none. */
void answers_end(struct answers *answers, type_id type, const struct types_dict *dict,
		 string_id source);
void answers_free(struct answers *answers);
