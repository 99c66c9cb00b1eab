/* Interned strings: equal names have equal ids. Shared by all threads of a run. */
#pragma once

#include <string.h>

#include "common/base/intern.h"

typedef uint32_t string_id;

enum { NO_NAME = 0 }; /* the empty string */

struct strings {
	struct intern_pool pool;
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
	return (const char *)intern_get(&strings->pool, id)->data;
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
