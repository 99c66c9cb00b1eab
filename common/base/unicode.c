#include "common/base/unicode.h"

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
