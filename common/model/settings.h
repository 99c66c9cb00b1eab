/* The choices about the output that the merger and the writer share. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/format/format.h"

enum symtypetab_form { SYMTYPETAB_AUTO, SYMTYPETAB_INDEXED, SYMTYPETAB_UNINDEXED };

enum base_use {
	BASE_NONE,
	BASE_PARENT, /* the output is a child of the base */
	BASE_EXTEND, /* the output is the base and more */
};

enum variable_choice { VARIABLES_ALL, VARIABLES_PER_CPU, VARIABLES_NONE };

struct settings {
	struct target target;
	const struct kept_facts *keeps; /* NULL for all that the format can */
	enum base_use base_use;
	enum symtypetab_form symtypetab;
	const char *label;	 /* NULL for none */
	const char *parent_name; /* NULL for the default */
	/* These are for BTF. */
	enum variable_choice variables;
	bool lists_clones; /* under their source's name, if they take its arguments */
	bool tags_kfuncs, tags_arenas;
	bool has_layout_table;
	bool distills_base;

	bool raw;	   /* the output is a file of its own, with none of the input's content */
	bool wraps_in_elf; /* that file is ELF all the same, with the types as its one section */
	bool kernel;	   /* the layout of DTrace's kernel archive */
	bool share_duplicated;
	bool keeps_own_definitions; /* no vote may change what a unit's types lead to: see vote.c */
	bool no_variables;
	bool no_compress;
	bool compresses_objects; /* even those of one unit, since they may go into a library */
	bool external_strings;
	bool reverse_dimensions;
	bool full_unit_names;
	bool is_in_system_build; /* a label was asked for, as the BSDs' makefiles always do */
	bool strip_debug;
	bool exclude_from_link;
	bool extends_cpu; /* see format/machcpu.h */
	bool cut_enums;	  /* to the dialect's limit, instead of failing */
	bool use_dynsym;  /* for a Sun dialect's symbol order; .symtab is deleted */
};

static inline const struct kept_facts *settings_keeps(const struct settings *settings)
{
	return settings->keeps ? settings->keeps : &settings->target.format->keeps;
}

static inline bool settings_extend_cpu(const struct settings *settings)
{
	const struct dialect *dialect = &settings->target.format->dialect;

	return dialect->always_extends_cpu || (dialect->can_extend_cpu && settings->extends_cpu);
}
