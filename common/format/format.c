#include "common/format/format.h"

#include <gelf.h>

#include "common/format/ctf.h"

const struct format format_gnu = {
	.name = "gnu",
	.section = ".ctf",
	.layout = &layouts[LAYOUT_GNU],
	.expressiveness = 3,
	.keeps_enum_forwards = true,
	.has_archives = true,
	.names_symbols = true,
	.needs_pointers_last = true, /* libctf from 2.43 on finds `T *` only if it follows T */
};

const struct format format_freebsd = {
	.name = "freebsd",
	.section = ".SUNW_ctf",
	.layout = &layouts[LAYOUT_FREEBSD],
	.expressiveness = 1,
	.bit_fields = BIT_FIELD_WHOLE,
	.keeps_enum_forwards = true,
	.has_sun_spelling = true,
	.spells_signatures = true,
	.takes_last_of_name = true,
	.sizes_arrays = true,
	.roots_signatures = true,
	/* Its ctfmerge loads types only up to the last label. */
	.default_label = "*** No Label Provided ***",
	.strips_debug = true,
	.can_follow_dynsym = true,
};

const struct format format_illumos = {
	.name = "illumos",
	.section = ".SUNW_ctf",
	.layout = &layouts[LAYOUT_ILLUMOS],
	.expressiveness = 2,
	.bit_fields = BIT_FIELD_NARROW,
	.has_sun_spelling = true,
	.spells_signatures = true,
	.takes_last_of_name = true,
	.demands_debug_data = true,
	.checks_parent_label = true,
	.can_cut_enums = true,
};

const struct format format_btf = {
	.name = "btf",
	.section = ".BTF",
	.codec = CODEC_BTF,
	.expressiveness = 4,
	.keeps_wide_enumerators = true,
	.keeps_parameter_names = true,
	.keeps_type_tags = true,
	.keeps_decl_tags = true,
	.keeps_half_floats = true,
	.keeps_all_types = true,
	.names_symbols = true,
	.is_for_tracers = true,
	.ranks_by_units = true,
};

const struct format format_c = {
	.name = "C",
	.expressiveness = UINT8_MAX,
	.keeps_wide_enumerators = true,
	.keeps_parameter_names = true,
	.keeps_type_tags = true,
	.keeps_decl_tags = true,
	.keeps_half_floats = true,
	.keeps_enum_forwards = true,
	.names_symbols = true,
};

const struct format *const formats[] = {&format_gnu, &format_freebsd, &format_illumos, &format_btf,
					NULL};

const struct format *format_of_system(uint8_t os_abi)
{
	return os_abi == ELFOSABI_FREEBSD   ? &format_freebsd
	       : os_abi == ELFOSABI_SOLARIS ? &format_illumos
					    : &DEFAULT_FORMAT;
}
