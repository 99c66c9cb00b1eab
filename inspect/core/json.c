#include "inspect/core/json.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#include "inspect/core/text.h"

static void start_item(struct json *json, const char *key)
{
	if (json->has_items)
		putchar(',');
	if (json->depth && json->depth <= json->line_depth)
		printf("\n%*s", 2 * (int)json->depth, "");
	else if (json->has_items)
		putchar(' ');
	if (key)
		printf("\"%s\": ", key);
	json->has_items = true;
}

static void open_item(struct json *json, const char *key, const char *brackets)
{
	assert(json->depth < JSON_MAX_DEPTH);
	start_item(json, key);
	putchar(brackets[0]);
	json->closers[json->depth++] = brackets[1];
	json->has_items = false;
}

struct json json_begin(unsigned line_depth)
{
	struct json json = {.line_depth = line_depth};

	json_object(&json, NULL);
	json_unsigned(&json, "schema", JSON_SCHEMA_VERSION);
	return json;
}

void json_object(struct json *json, const char *key)
{
	open_item(json, key, "{}");
}

void json_array(struct json *json, const char *key)
{
	open_item(json, key, "[]");
}

void json_close(struct json *json)
{
	assert(json->depth);
	if (json->depth-- <= json->line_depth && json->has_items)
		printf("\n%*s", 2 * (int)json->depth, "");
	putchar(json->closers[json->depth]);
	if (!json->depth)
		putchar('\n');
	json->has_items = true;
}

static void print_character(uint32_t code)
{
	if (code == NOT_UTF8)
		fputs("\\ufffd", stdout);
	else if (code == '"' || code == '\\')
		printf("\\%c", (int)code);
	else if (code >= ' ' && code < 0x7f)
		putchar((int)code);
	else if (code < 0x10000)
		printf("\\u%04" PRIx32, code);
	else
		printf("\\u%04" PRIx32 "\\u%04" PRIx32, 0xd800 + ((code - 0x10000) >> 10),
		       0xdc00 + (code & 0x3ff));
}

void json_text(struct json *json, const char *key, const char *text)
{
	start_item(json, key);
	if (!text) {
		fputs("null", stdout);
		return;
	}
	putchar('"');
	while (*text)
		print_character(text_next_character(&text));
	putchar('"');
}

void json_unsigned(struct json *json, const char *key, uint64_t value)
{
	start_item(json, key);
	printf("%" PRIu64, value);
}

void json_signed(struct json *json, const char *key, int64_t value)
{
	start_item(json, key);
	printf("%" PRId64, value);
}

void json_bool(struct json *json, const char *key, bool value)
{
	start_item(json, key);
	fputs(value ? "true" : "false", stdout);
}
