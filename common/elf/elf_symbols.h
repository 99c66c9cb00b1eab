/* ELF symbol tables. */
#pragma once

#include "common/elf/elf_file.h"
#include "common/model/symtab.h"

struct elf_symbol {
	uint64_t value, size;
	uint32_t name;
	uint32_t section; /* the real index, or 0 if `raw_section` is a special one */
	uint16_t raw_section;
	uint8_t type, binding, other;
};

enum { TYPE_IFUNC = 10 }; /* not in every system's <elf.h> */

struct elf_symbols {
	const struct elf *elf;
	struct bytes entries, names;
	struct bytes long_indexes, versions; /* either may be empty */
	uint32_t count;
};

/* With a null `section`, the table is empty. */
void elf_symbols_open(struct elf_symbols *table, const struct elf *elf,
		      const struct elf_section *section);

static inline size_t elf_symbol_size(const struct elf *elf)
{
	return elf->is_64 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
}

/* `index` is below the count. */
struct elf_symbol elf_symbol_at(const struct elf_symbols *table, uint32_t index);

/* Its value, moved in an object to its section's made-up address. */
uint64_t elf_symbol_address(const struct elf_symbols *table, uint32_t index,
			    const struct elf_symbol *symbol);

/* The defined functions and data of `section`, which may be null. */
bool elf_read_symtab(const struct elf *elf, const struct elf_section *section,
		     const struct strings *strings, struct symtab *symtab, struct error *err);

/* Adds what only .dynsym has, and the versions that only it tells, to a table from .symtab. */
bool elf_add_dynamic_symbols(const struct elf *elf, const struct strings *strings,
			     struct symtab *symtab, struct error *err);

/* The value of a defined symbol of any type, by a search of the whole table. */
bool elf_find_symbol(const struct elf *elf, const char *name, uint64_t *address);

/* .symtab, or else .dynsym, or else NULL. */
const struct elf_section *elf_fullest_symtab(const struct elf *elf);

/* Whether some STT_FILE symbol names a C source. */
bool symtab_has_c_source(const struct symtab *symtab, const struct strings *strings);
