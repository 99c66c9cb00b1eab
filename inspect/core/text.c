#include "inspect/core/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "common/base/vec.h"

static bool is_safe(uint32_t code, uint32_t previous)
{
	const bool is_comment_mark =
		(previous == '*' && code == '/') || (previous == '/' && code == '*');

	return character_is_plain(code) && code != '\\' && !is_comment_mark;
}

const char *text_escape(const struct strings *strings, const char *text)
{
	struct buffer escaped = {0};
	const char *copied = text;
	uint32_t previous = 0;

	for (const char *at = text; *at;) {
		const char *start = at;

		if (*at >= 'A' && *at <= 'z' && *at != '\\') { /* nearly all of any name */
			previous = (uint32_t)*at++;
			continue;
		}
		const uint32_t code = text_next_character(&at);

		if (!is_safe(code, previous)) {
			buffer_append(&escaped, copied, (size_t)(start - copied));
			for (copied = start; copied < at; copied++) {
				char digits[sizeof "\\xNN"];

				snprintf(digits, sizeof digits, "\\x%02x", (uint8_t)*copied);
				text_append(&escaped, digits);
			}
		}
		previous = code;
	}
	if (copied == text)
		return text;
	text_append(&escaped, copied);
	const string_id id = string_intern(strings, text_of(&escaped));

	buffer_free(&escaped);
	return string_text(strings, id);
}

string_id text_intern(const struct strings *strings, const char *format, ...)
{
	char *text;
	va_list args;

	va_start(args, format);
	const int length = vasprintf(&text, format, args);

	va_end(args);
	if (length < 0)
		memory_exhausted();
	const string_id id = string_intern(strings, text);

	free(text);
	return id;
}

const char *text_of(struct buffer *buffer)
{
	buffer_reserve(buffer, 1);
	buffer->data[buffer->size] = 0;
	return (const char *)buffer->data;
}

struct number_text text_of_number(uint64_t value, bool is_signed)
{
	const bool is_negative = is_signed && (int64_t)value < 0;
	struct number_text text;

	snprintf(text.digits, sizeof text.digits, "%s%" PRIu64, is_negative ? "-" : "",
		 is_negative ? -value : value);
	return text;
}
