/*
 * The table of formats. A format is a row here, an encoder in writer/ and a decoder in reader/. A
 * row says three things: what is on disk, which facts about C it keeps, and the dialect of the
 * tools that read it. Other code asks the row what it needs to know, and never which row it is.
 */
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

/*
 * A child of a parent in another file has this and 16 hexadecimal digits among its strings. Nothing
 * refers to that string, so other readers never see it.
 */
#define FINGERPRINT_PREFIX "ctfkit-parent:"

/* ---- format.c ---- */

enum codec { CODEC_CTF, CODEC_BTF };

enum bit_field_form {
	BIT_FIELD_SLICE,  /* a slice of the declared type */
	BIT_FIELD_WHOLE,  /* an integer named `int bitfield`, of the declared type's size */
	BIT_FIELD_NARROW, /* an integer named `int:5`, of the bytes that the bits need */
};

/* What becomes of a _BitInt(N): see lower/bit_int.c. */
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

/* How to tell what GCC wrote, whose arrays may need mending: see reader/dimensions.c. */
enum gcc_mark { GCC_NEVER_WRITES_IT, GCC_LEAVES_TABLES_UNSORTED, GCC_REPEATS_EMPTY_STRING };

/* What an output keeps of C. The converter gathers nothing else, and lowering drops it. */
struct kept_facts {
	enum bit_field_form bit_fields;
	enum bit_int_form bit_ints;
	bool wide_enumerators; /* all 64 bits, and their sign */
	bool parameter_names;
	bool type_tags, decl_tags;
	bool half_floats;     /* of 2 bytes */
	bool enum_forwards;   /* else one is an empty enum */
	bool all_types;	      /* those in functions, and those that nothing names or refers to */
	bool call_facts;      /* stated alignments, vectors and calling conventions */
	bool sources;	      /* the file in which each type is defined */
	bool other_languages; /* the C interface of C++ units, and where any unit's symbols lie */
	bool spelling;	      /* of base types, as each compiler has it */
	bool qualifiers;      /* in the compiler's order, and on an array if it puts them there */
	bool int_indexes;     /* of arrays, as pahole has them */
	bool flattens_arrays; /* `int [2][3]` is `int [6]` */
	bool floats_are_integers;
	bool true_signatures; /* the parameters that optimised code takes, not the source's */
};

/* What the format's own tools expect of a file, and how they behave when they make one. */
struct dialect {
	bool has_sun_spelling; /* `unsigned long` for GCC's `long unsigned int`, and the like */
	bool obeys_verifier;   /* Linux's: see lower/btf.c */
	bool ranks_by_units;   /* the first of a name is the one that most units hold */
	bool needs_pointers_last;
	enum lookup lookup;
	enum gcc_mark gcc_mark;
	bool signs_plain_char;	   /* on every target, or `char *` is no string to DTrace and mdb */
	bool puts_const_outermost; /* then volatile, then restrict */
	bool sizes_arrays;
	bool roots_signatures;
	bool forwards_lack_kind; /* so `union u;` reads as `struct u;` */
	const char *default_label;

	bool strips_debug;
	bool demands_debug_data;	/* for each C source; and a file with no C is an error */
	const char *const *start_files; /* patterns of the sources that need none; ends with NULL */
	bool forgives_missing_debug_data; /* a file that has none gets only a warning */
	bool marks_every_object; /* such an object gets an empty dictionary, for `ctfmerge -t` */
	bool checks_parent_label;
	bool can_cut_enums, always_cuts_enums, can_follow_dynsym;
	bool can_extend_cpu, always_extends_cpu; /* see machcpu.h */
};

struct format {
	const char *name;	  /* as options spell it */
	const char *display_name; /* for messages: "CTF" or "BTF" */
	const char *section;
	const char *base_section;      /* of a distilled base, if it has those */
	enum codec codec;	       /* indexes the tables of encoders and decoders */
	const struct ctf_version *ctf; /* the one that we write */
	/* Where two files are compared, it is in the terms of the one that can say less. */
	uint8_t expressiveness;
	bool has_archives;	/* so a unit that disagrees can have a child */
	bool has_slots;		/* symbols may be known only by their place in an ELF table */
	bool names_symbols;	/* it can store their names; else it has only slots */
	bool spells_signatures; /* at each function symbol, which then needs no type record */
	bool shares_strings; /* a child refers to its parent's by offset, so those must not move */
	bool is_for_tracers; /* a function is listed once, and only if it takes what it declares */
	struct kept_facts keeps;
	struct dialect dialect;
};

extern const struct format format_gnu, format_freebsd, format_netbsd, format_illumos, format_btf;
/* That of types read from DWARF. Lowering to it loses nothing, and gives each type one spelling. */
extern const struct format format_c;

/* Those that files have. The list ends with NULL. */
extern const struct format *const formats[];

/* That of an ELF file's OS ABI, or else of the system that ctfkit was built for. */
const struct format *format_of_system(uint8_t os_abi);
