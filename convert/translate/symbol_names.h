/* What the translator needs to know of a file's symbol table. */
#pragma once

#include "common/model/symtab.h"

struct symbol_names {
	const struct symtab *symtab;
	const struct strings *strings;
	bool is_present;
	uint64_t *bits; /* a set of the names, as they are and as the source spells them */
	uint32_t count;
	struct map *_Atomic data; /* indexes for the last two functions */
};

void symbol_names_init(struct symbol_names *names, const struct symtab *symtab,
		       const struct strings *strings);
void symbol_names_free(struct symbol_names *names);

static inline bool symbol_names_has(const struct symbol_names *names, string_id name)
{
	return name < names->count && (names->bits[name / 64] >> name % 64 & 1);
}

/*
 * The size of the data symbol at `address`, or if that is 0, of the only one of that name. It is 0
 * if there is none, or several. Any thread may ask.
 */
uint64_t symbol_names_size_of(struct symbol_names *names, string_id name, uint64_t address);
/* Whether a function such as `f.isra.0` starts there. Any thread may ask. */
bool symbol_names_has_clone(struct symbol_names *names, uint64_t address);
