/* What the ELF file around a dictionary says about its symbols. */
#pragma once

#include "reader/reader.h"

/* The entries of one kind that have slots. */
struct slot_list {
	index_list all;
	index_list undisputed; /* by the rule of libctf 2.45 and later; empty if that is the same */
	bool is_disputed;
};

/* Empty for a raw file. */
struct file_symbols {
	struct symtab fullest;
	struct symtab dynamic;	 /* only if it is not the fullest */
	struct map first_named;	 /* a name, or a file and a name, to 1 + an index in `fullest` */
	struct map shared_names; /* the names of more than one symbol */
	struct slot_list
		slots[2][SYMBOL_KIND_COUNT]; /* of the fullest table, then of the dynamic one */
};

/* Reads them on first use. They last as long as the file. */
bool symbols_of(struct opened_file *file, const struct file_symbols **symbols, struct error *err);
/* For reader_close(). Safe on NULL. */
void symbols_free(struct file_symbols *symbols);

/* The ELF symbol table that an image's slots and external strings follow, or NULL. */
const struct elf_section *symbols_section(const struct opened_file *file,
					  const struct dict_image *image);

/* The same for GNU CTF, if it lay in that file. */
const struct elf_section *symbols_section_by_flags(const struct elf *elf,
						   const struct dict_image *image);

/* The symbols that an unindexed table's slots stand for. */
struct slot_order {
	const struct symtab *symtab; /* NULL if the file has lost it */
	const index_list *entries;   /* by slot */
	bool fits;		     /* else the table was written for another symbol table */
	bool is_disputed;	     /* versions of libctf read it differently */
	/* If the other rule explains the table as well: its entries, and the table. Else NULL. */
	const index_list *other_entries;
	const ctf_entries *written;
};

struct slot_order symbols_slot_order(const struct file_symbols *symbols,
				     const struct dictionary *dict, enum symbol_kind kind);

/* NULL for a slot that is padding, or whose symbol is not known. */
const struct symtab_entry *slot_entry(struct slot_order order, uint32_t slot);
