#include "common/format/ctf.h"

#define NARROW                                                                                     \
	.word_size = 2, .child_bit = 0x8000, .max_members = 0x3ff, .long_struct_size = 8192,       \
	.pads_parameters = true
#define WIDE .word_size = 4, .max_members = 0xffffff, .long_struct_size = 1U << 29
#define GNU .dialect = DIALECT_GNU, .magic = GNU_MAGIC, .has_variables = true
#define GNU_WIDE GNU, WIDE, .offset_before_type = true, .pads_parameters = true

/* The first of each dialect is the current one. GNU's "v3" has the version byte 4. */
static const struct layout layouts[] = {
	[DIALECT_GNU] = {GNU_WIDE, .version = 4, .child_bit = 1U << 31, .has_indexes = true},
	[DIALECT_FREEBSD] = {WIDE, .dialect = DIALECT_FREEBSD, .magic = SUN_MAGIC, .version = 3,
			     .child_bit = 1U << 31},
	[DIALECT_ILLUMOS] = {NARROW, .dialect = DIALECT_ILLUMOS, .magic = SUN_MAGIC, .version = 2},
	{GNU_WIDE, .version = 3, .child_bit = 1U << 31},
	{GNU_WIDE, .version = 2, .child_bit = 0x8000},
	{GNU, NARROW, .version = 1},
};

const struct layout *layout_find(uint16_t magic, uint8_t version)
{
	for (size_t i = 0; i < COUNT_OF(layouts); i++)
		if (layouts[i].magic == magic && layouts[i].version == version)
			return &layouts[i];
	return NULL;
}

const struct layout *layout_of(enum dialect dialect)
{
	return &layouts[dialect];
}
