/* What goes into a debug file, and the steps that encode it. */
#pragma once

#include "common/base/parallel.h"
#include "common/elf/elf_symbols.h"
#include "common/format/dwarf_constants.h"
#include "common/model/layout.h"
#include "writer/file/output_file.h"

struct debug_symbol {
	struct elf_symbol elf; /* but its `name` is a string_id */
	uint64_t address;      /* of its code or data; in a module, from its section's start */
	string_id name;	       /* in C */
	type_id type;	       /* may be none */
	uint32_t unit;
};

struct debug_unit {
	string_id name;
	bool is_whole; /* otherwise it has only the types that other units need */
};

struct debug_image {
	struct elf elf; /* the described file's header, segments and sections */
	struct bytes build_id;
	const struct strings *strings;
	const struct layout *layout;
	index_list type_units; /* by type */
	VEC(struct debug_unit) units;
	VEC(struct debug_symbol) symbols; /* in the order of their table */
};

/* ---- units.c ---- */

struct placed_symbol {
	const struct debug_symbol *symbol;
	uint64_t run; /* if it begins a range of one unit's functions, the length of that */
	size_t rank;  /* the lowest gives its name to the code */
	bool is_alias;
};

typedef VEC(struct placed_symbol) placed_symbols;

/* `targets` gets, by type, the one whose entry stands for it. */
void choose_types(const struct debug_image *image, type_id *targets, index_list *by_unit);
void choose_symbols(const struct debug_image *image, placed_symbols *by_unit);

/* ---- entries.c ---- */

enum dwarf_part { DWARF_INFO, DWARF_ABBREV, DWARF_STR, DWARF_RNGLISTS, DWARF_PART_COUNT };

struct dwarf_output {
	struct buffer bytes;
	/* In a module: the places that hold an offset in one of its sections. */
	VEC(struct address_place { uint32_t offset, section; }) addresses;
};

/* `parts` are zeroed. */
void dwarf_encode(const struct debug_image *image, struct dwarf_output parts[DWARF_PART_COUNT]);

/* ---- file.c ---- */

bool debug_image_save(const struct debug_image *image, struct output_request request,
		      struct team team, struct error *err);
