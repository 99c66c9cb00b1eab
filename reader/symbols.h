/* What the ELF file around a dictionary says about its symbols. */
#pragma once

#include "reader/reader.h"

/* Empty for a raw file. */
struct file_symbols {
	struct symtab fullest;
	struct symtab dynamic;	 /* only if it is not the fullest */
	struct map first_named;	 /* a name, or a file and a name, to 1 + an index in `fullest` */
	struct map shared_names; /* the names of more than one symbol */
	/* The entries that have slots: in the fullest table, then in the dynamic one. */
	index_list slots[2][SYMBOL_KIND_COUNT];
};

/* Reads them on first use. They last as long as the file. */
bool symbols_of(struct opened_file *file, const struct file_symbols **symbols, struct error *err);
/* For reader_close(). Safe on NULL. */
void symbols_free(struct file_symbols *symbols);

/* The ELF symbol table that an image's slots and external strings follow, or NULL. */
const struct elf_section *symbols_section(const struct opened_file *file,
					  const struct dict_image *image);

/* The symbols that an unindexed table's slots stand for. */
struct slot_order {
	const struct symtab *symtab; /* NULL if the file has lost it */
	const index_list *entries;   /* by slot */
	bool fits;		     /* else the table was written for another symbol table */
};

struct slot_order symbols_slot_order(const struct file_symbols *symbols,
				     const struct dictionary *dict, enum symbol_kind kind);

/* NULL for a slot that is padding, or whose symbol is not known. */
static inline const struct symtab_entry *slot_entry(struct slot_order order, uint32_t slot)
{
	return order.fits && slot < order.entries->count
		       ? &order.symtab->entries.items[order.entries->items[slot]]
		       : NULL;
}
