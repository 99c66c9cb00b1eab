#include "common/format/ctf.h"

#define NARROW                                                                                     \
	.word_size = 2, .child_bit = 0x8000, .max_members = 0x3ff, .long_struct_size = 8192,       \
	.pads_parameters = true
#define WIDE .word_size = 4, .max_members = 0xffffff, .long_struct_size = 1U << 29
#define GNU .format = &format_gnu, .magic = GNU_MAGIC, .has_variables = true
#define GNU_WIDE GNU, WIDE, .offset_before_type = true, .pads_parameters = true

/* GNU's "v3" has the version byte 4. */
const struct layout layouts[] = {
	[LAYOUT_GNU] = {GNU_WIDE, .version = 4, .child_bit = 1U << 31, .has_indexes = true},
	[LAYOUT_FREEBSD] = {WIDE, .format = &format_freebsd, .magic = SUN_MAGIC, .version = 3,
			    .child_bit = 1U << 31},
	[LAYOUT_ILLUMOS] = {NARROW, .format = &format_illumos, .magic = SUN_MAGIC, .version = 2},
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
