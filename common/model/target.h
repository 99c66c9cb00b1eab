/* What the output is for: a dialect of CTF and a machine. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum dialect { DIALECT_GNU, DIALECT_FREEBSD, DIALECT_ILLUMOS, DIALECT_COUNT };

struct target {
	enum dialect dialect;
	uint8_t pointer_size; /* 4 or 8; 0 where an input does not tell */
	bool big_endian;
	bool char_is_unsigned;
};

static inline const char *dialect_name(enum dialect dialect)
{
	return dialect == DIALECT_GNU ? "gnu" : dialect == DIALECT_FREEBSD ? "freebsd" : "illumos";
}

static inline const char *dialect_section(enum dialect dialect)
{
	return dialect == DIALECT_GNU ? ".ctf" : ".SUNW_ctf";
}
