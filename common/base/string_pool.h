/* Interned strings: equal names have equal ids. Shared by all threads of a run. */
#pragma once

#include <string.h>

#include "common/base/intern.h"

typedef uint32_t string_id;

enum { NO_NAME = 0 }; /* the empty string */

/*
 * Interning a kernel's names takes ten times as long as answering a question about it. So the names
 * of one dictionary may stay in its string table. Their ids are this bit and an offset, and serve
 * only for string_text(), string_own() and string_known(): two that differ may have one text.
 */
#define BORROWED_NAME 0x80000000U

struct strings {
	struct intern_pool pool;
	const char *borrowed; /* that table, or NULL */
};

void strings_init(struct strings *strings);
void strings_free(struct strings *strings);

static inline string_id string_intern_sized(const struct strings *strings, const char *text,
					    size_t length)
{
	return intern(&strings->pool, text, length);
}

static inline string_id string_intern(const struct strings *strings, const char *text)
{
	return intern(&strings->pool, text, strlen(text));
}

/* NO_NAME if nothing has interned it. */
string_id string_find(const struct strings *strings, const char *text, size_t length);

/* Valid as long as `strings` is. */
static inline const char *string_text(const struct strings *strings, string_id id)
{
	return id & BORROWED_NAME ? strings->borrowed + (id & ~BORROWED_NAME)
				  : (const char *)intern_get(&strings->pool, id)->data;
}

/* The interned id for any other. */
static inline string_id string_own(const struct strings *strings, string_id id)
{
	return id & BORROWED_NAME ? string_intern(strings, string_text(strings, id)) : id;
}

/* The same, but NO_NAME if nothing has interned its text. */
static inline string_id string_known(const struct strings *strings, string_id id)
{
	const char *text = string_text(strings, id);

	return id & BORROWED_NAME ? string_find(strings, text, strlen(text)) : id;
}

static inline uint32_t string_length(const struct strings *strings, string_id id)
{
	return intern_get(&strings->pool, id)->size;
}

/* Unlike the id, this is the same in every run. */
static inline uint64_t string_hash(const struct strings *strings, string_id id)
{
	return intern_get(&strings->pool, id)->hash;
}

/* One more than the largest id. */
static inline uint32_t strings_count(const struct strings *strings)
{
	return intern_count(&strings->pool);
}

/* Puts `ids` in strcmp() order. */
void strings_sort(const struct strings *strings, string_id *ids, uint32_t count);

/* A string of some table that is also in the pool. */
struct table_string {
	uint32_t offset;
	string_id id;
};

typedef VEC(struct table_string) table_strings;

/* For a large table of strings that end in NUL, of which the pool has few. They come in order. */
table_strings strings_find_all(const struct strings *strings, struct bytes table);
