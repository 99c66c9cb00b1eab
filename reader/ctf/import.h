/* Turns a decoded dictionary into a unit, leaving its dialect's habits behind. */
#pragma once

#include "common/base/map.h"
#include "common/model/losses.h"
#include "common/model/unit.h"
#include "reader/ctf/decode.h"

/* How the Sun dialects write an enum that is only declared. */
static inline bool is_undefined_enum(const struct type *type)
{
	return type->kind == KIND_ENUM && type->name && !type->count &&
	       (!type->size || type->size == UNDEFINED_ENUM_SIZE);
}

/* What a container's ELF file says about its symbols. Empty for a raw file. */
struct ctf_symbols {
	struct symtab fullest;
	struct symtab dynamic;	 /* only if it is not the fullest */
	struct map first_named;	 /* a name, or a file and a name, to 1 + an index in `fullest` */
	struct map shared_names; /* the names of more than one symbol */
};

bool ctf_symbols_read(struct ctf_symbols *symbols, const struct ctf_container *container,
		      const struct strings *strings, struct error *err);
void ctf_symbols_free(struct ctf_symbols *symbols);

/* The table whose order an image's unindexed symbols follow; NULL if the file has lost it. */
const struct symtab *ctf_slot_order(const struct ctf_symbols *symbols,
				    const struct ctf_container *container,
				    const struct ctf_image *image);

struct ctf_source {
	const struct ctf_container *container;
	const struct ctf_symbols *symbols;
	const struct strings *strings;
	const struct losses *losses;
	string_id name; /* for a dictionary that does not name its unit */
};

/*
 * A child's unit also holds the part of its parent that it reaches, so it must have its parent.
 * Otherwise the unit's ids are the dictionary's.
 */
void ctf_import(const struct ctf_source *source, const struct ctf_dict *dict, struct unit *unit);
