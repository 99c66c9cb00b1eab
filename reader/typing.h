/*
 * Which stored type an ELF symbol has. CTF and BTF know most symbols only by name, and a name may
 * be that of a global, its old versions, and any number of statics. In doubt there is no answer.
 */
#pragma once

#include "common/elf/exports.h"
#include "reader/types.h"

struct typing {
	const struct types *types;
	VEC(struct claim {
		const struct typed_symbol *symbol;
		uint32_t next; /* 1 + the index of the next best of this name */
	}) claims;
	struct map by_name; /* to 1 + the index of the best claim; so is the next */
	struct symbol_index by_slot;
	struct map by_address; /* the same, or UINT32_MAX where types differ */
};

void typing_init(struct typing *typing, const struct types *types);
void typing_free(struct typing *typing);

/* These give NULL for a symbol that has no type. */

enum { ANY_KIND = SYMBOL_KIND_COUNT }; /* for an entry that may be code or data */

const struct typed_symbol *typing_of_global(const struct typing *typing,
					    const struct symtab_entry *entry);
const struct typed_symbol *typing_of_export(const struct typing *typing,
					    const struct exported *symbol);
/* `is_shared` tells whether other symbols of the file have its name. */
const struct typed_symbol *typing_of_static(const struct typing *typing,
					    const struct symtab_entry *entry, bool is_shared);
/* In the archive's member of that name, or in the only dictionary if there is no archive. */
const struct typed_symbol *typing_in_member(const struct typing *typing, string_id name,
					    string_id member);
