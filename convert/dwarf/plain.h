/* What the loops over plain entries share; see struct abbrev. */
#pragma once

#include "convert/dwarf/scanner.h"

/*
 * The loops over plain entries are most of a conversion. They keep their place in a local
 * variable, so what they call must be inlined.
 */
#define HOT static inline __attribute__((always_inline))

HOT uint32_t number_at(const uint8_t *bytes, const struct spot *spot, bool big_endian)
{
	return (load_u32(bytes + spot->at, big_endian) & spot->mask) + spot->constant;
}
