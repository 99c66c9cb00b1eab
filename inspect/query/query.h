/* Questions about chosen types and symbols. */
#pragma once

#include <stdio.h>

#include "inspect/core/json.h"
#include "reader/types.h"

/* ---- show.c ---- */

/* Chosen types and symbols in C, with offsets, sizes and holes, for people to read. */

struct show_style {
	uint32_t cacheline;	     /* in bytes, or 0 for no marks */
	bool expands;		     /* members' structs, unions and typedefs are opened in place */
	const struct map *reordered; /* from reorder_structs(), or NULL */
	const struct warning_sink *warnings;
};

/* Both print each distinct match once, and fail if there is none. Errors do not name the file. */
bool show_type(FILE *out, const struct types *types, struct show_style style, const char *name,
	       struct error *err);
bool show_symbol(FILE *out, const struct types *types, struct show_style style, const char *name,
		 struct error *err);

/* ---- picture.c ---- */

/* One SVG document, with each distinct struct or union that has one of the names. */
bool picture_print(FILE *out, const struct types *types, struct show_style style,
		   const char *const *names, uint32_t count, struct error *err);

/* ---- reorder.c ---- */

/*
 * For each struct that has one of the names and can be made smaller, adds a copy with its members
 * in a better order, and maps the struct's id to the copy's.
 */
bool reorder_structs(struct map *reordered, struct types *types, const char *const *names,
		     uint32_t count, struct error *err);
/* That copy, or else `type` itself. `reordered` may be NULL. */
const struct type *reorder_result(const struct types *types, const struct map *reordered,
				  const struct type *type);
/* What was saved, in words that last as long as the strings. */
const char *reorder_verdict(const struct types *types, const struct type *type,
			    const struct type *result);

/* ---- search.c ---- */

/* Questions that are answered by rows. With a non-null `json`, the rows go into its open array. */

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

/* ---- answers.c ---- */

/*
 * Each unit that disagrees with the parent has its own copy of a type, so 75 units may give one
 * answer. This gathers the distinct texts, each with the units that gave it.
 */

struct answer {
	string_id text;
	type_id type;	  /* the first that gave it */
	index_list units; /* their names */
	/* The parent gives it too, so it holds for every unit that does not differ. */
	bool is_shared;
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
