#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What an output is for, or an input was: a format and a machine. */
struct target {
	const struct format *format;
	uint8_t pointer_size; /* 4 or 8; 0 where an input does not tell */
	bool big_endian;
	bool char_is_unsigned;
};
