/* Names from a file are untrusted: these keep them plain text wherever they are printed. */
#pragma once

#include <stdio.h>

#include "common/base/buffer.h"
#include "common/base/error.h"
#include "common/base/string_pool.h"

#define NOT_UTF8 UINT32_MAX

/* Steps over one character, or over one byte that is NOT_UTF8. `**at` is not NUL. */
uint32_t text_next_character(const char **at);
/* False for what would steer a terminal, or reorder the text around it. */
bool character_is_plain(uint32_t code);

/*
 * `text` made safe for a terminal and for a C comment: other bytes become `\xNN`. The result is
 * `text` itself, or lasts as long as `strings`.
 */
const char *text_escape(const struct strings *strings, const char *text);

static inline const char *text_shown(const struct strings *strings, string_id name)
{
	return text_escape(strings, string_text(strings, name));
}

string_id text_intern(const struct strings *strings, const char *format, ...) PRINTF_LIKE(2, 3);

static inline void text_append(struct buffer *buffer, const char *text)
{
	buffer_append(buffer, text, strlen(text));
}

/* The buffer's content as a string, valid until the buffer changes. */
const char *text_of(struct buffer *buffer);

struct number_text {
	char digits[sizeof "-18446744073709551615"];
};

struct number_text text_of_number(uint64_t value, bool is_signed);

static inline const char *text_plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}
