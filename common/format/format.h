/*
 * The table of formats. A format is a row here, an encoder in writer/ and a decoder in reader/.
 * Other code asks the row what the format can do, and never which one it is.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/format/target.h"

enum codec { CODEC_CTF, CODEC_BTF };

enum bit_field_form {
	BIT_FIELD_SLICE,  /* a slice of the declared type */
	BIT_FIELD_WHOLE,  /* an integer named `int bitfield`, of the declared type's size */
	BIT_FIELD_NARROW, /* an integer named `int:5`, of the bytes that the bits need */
};

/* What becomes of a _BitInt(N): see lower_bit_int.c. */
enum bit_int_form {
	BIT_INT_EXACT,	  /* an integer of N bits */
	BIT_INT_AS_BYTES, /* unless it fills its bytes */
	BIT_INT_AS_GIVEN, /* an integer, even if N is not known */
};

/* Which record its readers take for a name that several have. */
enum lookup {
	LOOKUP_ROOT,  /* the one with the root bit */
	LOOKUP_FIRST, /* whatever its kind */
	LOOKUP_LAST,  /* of its kind; but the first integer or float */
};

struct format {
	const char *name;
	const char *section;
	enum codec codec;
	const struct layout *layout; /* of CTF, the version that we write */
	/* Where two files are compared, it is in the terms of the one that can say less. */
	uint8_t expressiveness;

	/* What it keeps of C. The converter gathers nothing else, and lowering drops it. */
	enum bit_field_form bit_fields;
	enum bit_int_form bit_ints;
	bool keeps_wide_enumerators; /* all 64 bits, and their sign */
	bool keeps_parameter_names;
	bool keeps_type_tags, keeps_decl_tags;
	bool keeps_half_floats;	  /* of 2 bytes */
	bool keeps_enum_forwards; /* else one is an empty enum */
	bool keeps_all_types;	  /* those in functions, and those that nothing names or cites */
	bool flattens_arrays;	  /* `int [2][3]` is `int [6]` */
	bool keeps_call_facts;	  /* see model/call_facts.h */
	bool keeps_sources;	  /* each definition's file, as a declaration tag */
	bool floats_are_integers;
	bool keeps_spelling; /* of base types, as each compiler has it */
	/* `unsigned long` for GCC's `long unsigned int`, and the other habits of Sun's tools. */
	bool has_sun_spelling;

	/* How it holds dictionaries and symbols. */
	bool has_archives;	/* so a unit that disagrees can have a child */
	bool names_symbols;	/* else they have slots, in the order of an ELF table */
	bool spells_signatures; /* at each function symbol, which then needs no type record */

	/* What its readers need. */
	bool is_for_tracers; /* a function is listed once, and only if it takes what it declares */
	bool ranks_by_units; /* the first of a name is the one that most units hold */
	bool needs_pointers_last;
	enum lookup lookup;
	bool signs_plain_char;	   /* on every target, or `char *` is no string to DTrace and mdb */
	bool puts_const_outermost; /* then volatile, then restrict */
	bool sizes_arrays;
	bool roots_signatures;
	const char *default_label;

	/* How its own tools behave. */
	bool strips_debug;
	bool demands_debug_data;	/* for each C source; and a file with no C is an error */
	const char *const *start_files; /* patterns of the sources that need none; ends with NULL */
	bool forgives_missing_debug_data; /* a file that has none gets only a warning */
	bool marks_every_object; /* such an object gets an empty dictionary, for `ctfmerge -t` */
	bool checks_parent_label;
	bool can_cut_enums, always_cuts_enums, can_follow_dynsym;
	bool extends_cpu;		    /* see machcpu.h */
	const struct format *extending_cpu; /* this format, if its tools do that only when asked */
};

extern const struct format format_gnu, format_freebsd, format_netbsd, format_illumos, format_btf;
/* No file has this one. Lowering to it loses nothing, and gives each type one spelling. */
extern const struct format format_c;

/* Those that files have. The list ends with NULL. */
extern const struct format *const formats[];

/* That of an ELF file's OS ABI, or else of the system that ctfkit was built for. */
const struct format *format_of_system(uint8_t os_abi);
