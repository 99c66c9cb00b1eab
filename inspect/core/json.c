#include "inspect/core/json.h"

#include <assert.h>
#include <inttypes.h>

#include "common/base/text.h"

static void start_item(struct json *json, const char *key)
{
	if (json->has_items)
		fputc(',', json->out);
	if (json->depth && json->depth <= json->line_depth)
		fprintf(json->out, "\n%*s", 2 * (int)json->depth, "");
	else if (json->has_items)
		fputc(' ', json->out);
	if (key)
		fprintf(json->out, "\"%s\": ", key);
	json->has_items = true;
}

static void open_item(struct json *json, const char *key, const char *brackets)
{
	assert(json->depth < JSON_MAX_DEPTH);
	start_item(json, key);
	fputc(brackets[0], json->out);
	json->closers[json->depth++] = brackets[1];
	json->has_items = false;
}

struct json json_begin(FILE *out, unsigned line_depth)
{
	struct json json = {.out = out, .line_depth = line_depth};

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
		fprintf(json->out, "\n%*s", 2 * (int)json->depth, "");
	fputc(json->closers[json->depth], json->out);
	if (!json->depth)
		fputc('\n', json->out);
	json->has_items = true;
}

static void print_character(const struct json *json, uint32_t code)
{
	if (code == NOT_UTF8)
		fputs("\\ufffd", json->out);
	else if (code == '"' || code == '\\')
		fprintf(json->out, "\\%c", (int)code);
	else if (code >= ' ' && code < 0x7f)
		fputc((int)code, json->out);
	else if (code < 0x10000)
		fprintf(json->out, "\\u%04" PRIx32, code);
	else
		fprintf(json->out, "\\u%04" PRIx32 "\\u%04" PRIx32,
			0xd800 + ((code - 0x10000) >> 10), 0xdc00 + (code & 0x3ff));
}

void json_text(struct json *json, const char *key, const char *text)
{
	start_item(json, key);
	if (!text) {
		fputs("null", json->out);
		return;
	}
	fputc('"', json->out);
	while (*text)
		print_character(json, text_next_character(&text));
	fputc('"', json->out);
}

void json_unsigned(struct json *json, const char *key, uint64_t value)
{
	start_item(json, key);
	fprintf(json->out, "%" PRIu64, value);
}

void json_signed(struct json *json, const char *key, int64_t value)
{
	start_item(json, key);
	fprintf(json->out, "%" PRId64, value);
}

void json_bool(struct json *json, const char *key, bool value)
{
	start_item(json, key);
	fputs(value ? "true" : "false", json->out);
}
