/* Prints one JSON document, in ASCII, as it is produced. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { JSON_SCHEMA_VERSION = 1, JSON_MAX_DEPTH = 16 };

struct json {
	FILE *out;
	unsigned line_depth; /* items nested no deeper than this start a line */
	unsigned depth;
	char closers[JSON_MAX_DEPTH];
	bool has_items;
};

/* Opens the outermost object and states the schema's version. */
struct json json_begin(FILE *out, unsigned line_depth);

/* In all of these, `key` is NULL inside an array. */
void json_object(struct json *json, const char *key);
void json_array(struct json *json, const char *key);
void json_close(struct json *json);

/* A null `text` is JSON's null. Bytes that are not UTF-8 become U+FFFD. */
void json_text(struct json *json, const char *key, const char *text);
void json_unsigned(struct json *json, const char *key, uint64_t value);
void json_signed(struct json *json, const char *key, int64_t value);
void json_bool(struct json *json, const char *key, bool value);

static inline void json_number(struct json *json, const char *key, uint64_t value, bool is_signed)
{
	if (is_signed)
		json_signed(json, key, (int64_t)value);
	else
		json_unsigned(json, key, value);
}

/* An empty name is null. */
static inline void json_name(struct json *json, const char *key, const char *name)
{
	json_text(json, key, *name ? name : (const char *)0);
}
