#include "writer/ctf/encoder.h"

#include "common/elf/elf_symbols.h"

bool slots_read(struct slots *slots, const struct elf *elf, const struct elf_section *table,
		const struct strings *strings, struct error *err)
{
	struct symtab symtab;

	*slots = (struct slots){.is_present = table};
	if (!elf_read_symtab(elf, table, strings, &symtab, err))
		return false;
	vec_extend(&slots->all, 1);
	EACH (entry, &symtab.entries) {
		if (!entry->has_slot)
			continue;
		uint32_t *first = symbol_index_at(&slots->first, entry->name, entry->address);

		if (!entry->is_slot_disputed &&
		    slots->undisputed[entry->kind] == slots->counts[entry->kind])
			slots->undisputed[entry->kind]++;
		vec_push(&slots->all, {slots->counts[entry->kind]++, *first, entry->kind});
		*first = slots->all.count - 1;
	}
	symtab_free(&symtab);
	return true;
}

void slots_free(struct slots *slots)
{
	symbol_index_free(&slots->first);
	vec_free(&slots->all);
}

static uint32_t last_slot(const struct slots *slots, const struct dict_symbol *symbol)
{
	return symbol->by_address ? symbol_index_get(&slots->first, symbol->name, symbol->address)
				  : 0;
}

uint32_t slots_end_of(const struct slots *slots, const struct dict_symbol *symbol)
{
	for (uint32_t i = last_slot(slots, symbol); i; i = slots->all.items[i].next)
		if (slots->all.items[i].kind == symbol->kind)
			return slots->all.items[i].number + 1;
	return 0;
}

type_id *slots_fill(const struct slots *slots, const struct dict *dict, enum symbol_kind kind,
		    uint32_t count)
{
	type_id *types = NEW(type_id, count);

	EACH (symbol, &dict->symbols) {
		if (symbol->kind != kind)
			continue;
		for (uint32_t i = last_slot(slots, symbol); i; i = slots->all.items[i].next)
			if (slots->all.items[i].kind == kind)
				types[slots->all.items[i].number] = symbol->type;
	}
	return types;
}

const struct elf_section *sun_symbol_order(const struct settings *settings, const struct elf *elf)
{
	const struct elf_section *dynsym = elf_section_typed(elf, SHT_DYNSYM);

	return settings->use_dynsym && dynsym ? dynsym : elf_fullest_symtab(elf);
}
