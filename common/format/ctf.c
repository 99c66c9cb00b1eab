#include "common/format/ctf.h"

#define NARROW                                                                                     \
	.word_size = 2, .child_bit = 0x8000, .max_members = 0x3ff, .long_struct_size = 8192,       \
	.pads_parameters = true
#define WIDE .word_size = 4, .max_members = 0xffffff, .long_struct_size = 1U << 29
#define SUN .magic = SUN_MAGIC, .known_flags = FLAG_COMPRESSED, .may_leave_strays = true
#define GNU                                                                                        \
	.format = &format_gnu, .magic = GNU_MAGIC, .has_variables = true,                          \
	.known_flags = 2 * FLAG_ARRAYS_IN_ORDER - 1, .is_for_libctf = true, .may_omit_slots = true
#define GNU_WIDE GNU, WIDE, .offset_before_type = true, .pads_parameters = true

/* GNU's "v3" has the version byte 4. */
const struct ctf_version ctf_versions[] = {
	[VERSION_GNU] = {GNU_WIDE, .version = 4, .child_bit = 1U << 31, .has_indexes = true},
	[VERSION_FREEBSD] = {SUN, WIDE, .format = &format_freebsd, .version = 3,
			     .child_bit = 1U << 31, .listing = LISTING_FREEBSD},
	[VERSION_ILLUMOS] = {SUN, NARROW, .format = &format_illumos, .version = 2,
			     .listing = LISTING_ILLUMOS, .also_written_by = &format_freebsd},
	{GNU_WIDE, .version = 3, .child_bit = 1U << 31},
	{GNU_WIDE, .version = 2, .child_bit = 0x8000},
	{GNU, NARROW, .version = 1},
};

const struct ctf_version *ctf_version_find(uint16_t magic, uint8_t version)
{
	for (size_t i = 0; i < COUNT_OF(ctf_versions); i++)
		if (ctf_versions[i].magic == magic && ctf_versions[i].version == version)
			return &ctf_versions[i];
	return NULL;
}
