#include "common/format/format.h"

#include <gelf.h>

#include "common/format/btf.h"
#include "common/format/ctf.h"

#define CTF .display_name = "CTF", .has_slots = true

const struct format format_gnu = {
	CTF,
	.name = "gnu",
	.section = ".ctf",
	.ctf = &ctf_versions[VERSION_GNU],
	.expressiveness = 3,
	.has_archives = true,
	.names_symbols = true,
	.keeps.enum_forwards = true,
	/* libctf from 2.43 on finds `T *` only if it follows T. */
	.dialect = {.needs_pointers_last = true, .gcc_mark = GCC_LEAVES_TABLES_UNSORTED},
};

#define SUN CTF, .section = ".SUNW_ctf", .spells_signatures = true
#define SUN_TOOLS .has_sun_spelling = true, .signs_plain_char = true, .puts_const_outermost = true

/* NetBSD's tools descend from FreeBSD's, whose ctfmerge loads types only up to the last label. */
#define BSD                                                                                        \
	SUN, .expressiveness = 1, .keeps = {.bit_fields = BIT_FIELD_WHOLE, .enum_forwards = true}
#define BSD_TOOLS                                                                                  \
	SUN_TOOLS, .sizes_arrays = true, .roots_signatures = true,                                 \
		   .default_label = "*** No Label Provided ***", .strips_debug = true,             \
		   .can_follow_dynsym = true, .always_extends_cpu = true,                          \
		   .forgives_missing_debug_data = true

const struct format format_freebsd = {
	BSD,
	.name = "freebsd",
	.ctf = &ctf_versions[VERSION_FREEBSD],
	/* The lookup is that of its kernel debugger. */
	.dialect = {BSD_TOOLS, .lookup = LOOKUP_FIRST, .forwards_lack_kind = true},
};

const struct format format_netbsd = {
	BSD,
	.name = "netbsd",
	.ctf = &ctf_versions[VERSION_ILLUMOS],
	.dialect = {BSD_TOOLS, .lookup = LOOKUP_LAST, .always_cuts_enums = true,
		    .marks_every_object = true},
};

static const char *const illumos_start_files[] = {
	"crt*",		"values-*",	  "common-crt.c", "gmon.c",
	"dlink_init.c", "dlink_common.c", "ssp_ns.c",	  NULL};

const struct format format_illumos = {
	SUN,
	.name = "illumos",
	.ctf = &ctf_versions[VERSION_ILLUMOS],
	.expressiveness = 2,
	.keeps.bit_fields = BIT_FIELD_NARROW,
	.dialect = {SUN_TOOLS, .lookup = LOOKUP_LAST, .demands_debug_data = true,
		    .start_files = illumos_start_files, .checks_parent_label = true,
		    .can_cut_enums = true, .can_extend_cpu = true},
};

#define BEYOND_CTF                                                                                 \
	.wide_enumerators = true, .parameter_names = true, .type_tags = true, .half_floats = true

const struct format format_btf = {
	.name = "btf",
	.display_name = "BTF",
	.section = BTF_SECTION,
	.base_section = BTF_BASE_SECTION,
	.codec = CODEC_BTF,
	.expressiveness = 4,
	.names_symbols = true,
	.shares_strings = true,
	.is_for_tracers = true,
	.keeps = {BEYOND_CTF, .bit_ints = BIT_INT_AS_BYTES, .decl_tags = true, .all_types = true},
	.dialect = {.obeys_verifier = true,
		    .ranks_by_units = true,
		    .gcc_mark = GCC_REPEATS_EMPTY_STRING},
};

const struct format format_c = {
	.name = "C",
	.display_name = "DWARF",
	.expressiveness = UINT8_MAX,
	.has_archives = true,
	.names_symbols = true,
	.keeps = {BEYOND_CTF, .bit_ints = BIT_INT_AS_GIVEN, .enum_forwards = true,
		  .call_facts = true},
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
