/* Named things, sorted so that all the variants of one name, from both sides, lie together. */
#pragma once

#include "inspect/diff/compare.h"

enum category {
	CATEGORY_TAG,
	CATEGORY_ORDINARY, /* typedefs and base types */
	CATEGORY_ENUM,	   /* without a tag: an enumerator serves as the name */
	CATEGORY_FUNCTION,
	CATEGORY_OBJECT,
	CATEGORY_LABEL,
	CATEGORY_DECL_TAG, /* its name says what it is on */
};

struct item {
	const char *text; /* of the name */
	uint64_t hash;
	string_id name;
	type_id type;
	uint32_t dict;
	uint32_t pair; /* for the caller */
	uint8_t category, side;
	bool is_declaration; /* these come after a side's definitions, which are in hash order */
};

typedef VEC(struct item) catalog;

struct item catalog_item(const struct comparison *comparison, enum side side,
			 enum category category, string_id name, type_id type, uint32_t dict);
/* False for a type that has no name to be listed under. */
bool catalog_type_item(const struct comparison *comparison, enum side side, type_id id,
		       struct item *item);

void catalog_sort(catalog *items);
/* The index after the last item that has the name and category of the one at `first`. */
uint32_t catalog_group_end(const catalog *items, uint32_t first);
