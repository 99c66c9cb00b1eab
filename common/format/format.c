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

#define SUN                                                                                        \
	.section = ".SUNW_ctf", .has_sun_spelling = true, .spells_signatures = true,               \
	.signs_plain_char = true, .puts_const_outermost = true

/* NetBSD's tools descend from FreeBSD's, whose ctfmerge loads types only up to the last label. */
#define BSD_TOOLS                                                                                  \
	SUN, .bit_fields = BIT_FIELD_WHOLE, .keeps_enum_forwards = true, .sizes_arrays = true,     \
	     .roots_signatures = true, .default_label = "*** No Label Provided ***",               \
	     .strips_debug = true, .can_follow_dynsym = true, .extends_cpu = true,                 \
	     .forgives_missing_debug_data = true

const struct format format_freebsd = {
	BSD_TOOLS,	     .name = "freebsd",	     .layout = &layouts[LAYOUT_FREEBSD],
	.expressiveness = 1, .lookup = LOOKUP_FIRST, /* its kernel debugger */
};

const struct format format_netbsd = {
	BSD_TOOLS,
	.name = "netbsd",
	.layout = &layouts[LAYOUT_ILLUMOS],
	.expressiveness = 1,
	.lookup = LOOKUP_LAST, /* its libctf */
	.always_cuts_enums = true,
	.marks_every_object = true,
};

static const char *const illumos_start_files[] = {
	"crt*",		"values-*",	  "common-crt.c", "gmon.c",
	"dlink_init.c", "dlink_common.c", "ssp_ns.c",	  NULL};

#define ILLUMOS                                                                                    \
	SUN, .name = "illumos", .layout = &layouts[LAYOUT_ILLUMOS], .expressiveness = 2,           \
	     .bit_fields = BIT_FIELD_NARROW, .lookup = LOOKUP_LAST, .demands_debug_data = true,    \
	     .start_files = illumos_start_files, .checks_parent_label = true,                      \
	     .can_cut_enums = true

static const struct format illumos_extending_cpu = {ILLUMOS, .extends_cpu = true};
const struct format format_illumos = {ILLUMOS, .extending_cpu = &illumos_extending_cpu};

const struct format format_btf = {
	.name = "btf",
	.section = ".BTF",
	.codec = CODEC_BTF,
	.expressiveness = 4,
	.bit_ints = BIT_INT_AS_BYTES,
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
	.bit_ints = BIT_INT_AS_GIVEN,
	.keeps_wide_enumerators = true,
	.keeps_parameter_names = true,
	.keeps_type_tags = true,
	.keeps_decl_tags = true,
	.keeps_half_floats = true,
	.keeps_enum_forwards = true,
	.names_symbols = true,
};

const struct format *const formats[] = {&format_gnu,	 &format_freebsd, &format_netbsd,
					&format_illumos, &format_btf,	  NULL};

const struct format *format_of_system(uint8_t os_abi)
{
	return os_abi == ELFOSABI_FREEBSD   ? &format_freebsd
	       : os_abi == ELFOSABI_NETBSD  ? &format_netbsd
	       : os_abi == ELFOSABI_SOLARIS ? &format_illumos
					    : &DEFAULT_FORMAT;
}
