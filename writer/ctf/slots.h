/* An unindexed table has a slot for each symbol of its kind, in the order of an ELF table. */
#pragma once

#include "common/elf/elf_file.h"
#include "common/model/family.h"
#include "common/model/settings.h"

struct slots {
	bool is_present;
	uint32_t counts[SYMBOL_KIND_COUNT];
	uint32_t
		undisputed[SYMBOL_KIND_COUNT]; /* how many come before the first that is disputed */
	struct symbol_index first;	       /* to an index in `all` */
	VEC(struct slot {
		uint32_t number;
		uint32_t next; /* two versions of a symbol may share name and address */
		uint8_t kind;
	}) all; /* item 0 ends a chain */
};

/* `table` may be NULL. */
bool slots_read(struct slots *slots, const struct elf *elf, const struct elf_section *table,
		const struct strings *strings, struct error *err);
void slots_free(struct slots *slots);

/* One more than the symbol's last slot, or 0 if it has none. */
uint32_t slots_end_of(const struct slots *slots, const struct dict_symbol *symbol);

/* The type in each of the first `count` slots of a kind. The caller frees the array. */
type_id *slots_fill(const struct slots *slots, const struct dict *dict, enum symbol_kind kind,
		    uint32_t count);

/* The table that a Sun dialect's slots follow and its section links to, or NULL. */
const struct elf_section *sun_symbol_order(const struct settings *settings, const struct elf *elf);
