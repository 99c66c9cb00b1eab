/*
 * The units that no operand brings, such as those of a `-l` library or of LTO, come from the linked
 * file's DWARF. An object stands for a unit there if the two have one source name and as many bytes
 * of DWARF, which also finds out an object that has been compiled again since the link.
 *
 * Other operands, such as a raw dictionary, do not say which units they hold. Beside those, a unit
 * is taken only if it defines a symbol that they do not describe.
 */
#pragma once

#include "convert/converter.h"
#include "convert/source_list.h"
#include "lib/merge/inputs.h"

/* Zero it, then set the first two fields. */
struct linked_dwarf {
	const struct input *input;
	struct symtab *symtab;

	dwarf_sources sources;
	index_list is_brought; /* by the index of a unit */
	bool has_work;
	bool has_opaque_operand;
	struct map opaque_sources; /* the names of those that operands hold but do not match */
	struct map described;	   /* the symbols that operands describe, if there are such */
};

/* Decides which units to take, and which operands they replace. Errors name the file. */
bool linked_dwarf_plan(struct linked_dwarf *dwarf, struct inputs *inputs, doubt_list *doubts,
		       struct error *err);

static inline bool linked_dwarf_needs_symbols(const struct linked_dwarf *dwarf)
{
	return dwarf->has_work && (dwarf->has_opaque_operand || dwarf->opaque_sources.count);
}

/* Gives those units to the merger, once `described` has been filled. */
bool linked_dwarf_load(const struct linked_dwarf *dwarf, struct run *run, struct merger *merger,
		       struct error *err);
void linked_dwarf_free(struct linked_dwarf *dwarf);
