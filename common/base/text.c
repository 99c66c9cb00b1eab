#include "common/base/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

uint32_t text_next_character(const char **at)
{
	static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
	const uint8_t *bytes = (const uint8_t *)(*at)++;
	const uint8_t lead = bytes[0];

	if (lead < 0x80)
		return lead;
	if (lead < 0xc0 || lead > 0xf4)
		return NOT_UTF8;
	const unsigned extra = 1U + (lead >= 0xe0) + (lead >= 0xf0);
	uint32_t code = lead & (0x3fU >> extra);

	for (unsigned i = 1; i <= extra; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return NOT_UTF8;
		code = code << 6 | (bytes[i] & 0x3fU);
	}
	if (code < least[extra] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
		return NOT_UTF8;
	*at += extra;
	return code;
}

bool character_is_plain(uint32_t code)
{
	const bool is_control = code < ' ' || (code >= 0x7f && code < 0xa0);
	const bool moves_text = code == 0x61c || code == 0x200e || code == 0x200f ||
				(code >= 0x2028 && code <= 0x202e) ||
				(code >= 0x2066 && code <= 0x2069);

	return code != NOT_UTF8 && !is_control && !moves_text;
}

static bool is_safe(uint32_t code, uint32_t previous)
{
	const bool is_comment_mark =
		(previous == '*' && code == '/') || (previous == '/' && code == '*');

	return character_is_plain(code) && code != '\\' && !is_comment_mark;
}

const char *text_escape(const struct strings *strings, const char *text)
{
	SCOPED struct buffer escaped = {0};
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

	return string_text(strings, id);
}

string_id text_intern(const struct strings *strings, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	SCOPED char *text = text_format_list(format, args);

	va_end(args);
	return string_intern(strings, text);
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
