/*
 * Linux lists its kfuncs in .BTF_ids, as sets: a count, flags, then a pair of an id and flags for
 * each function. The ids are filled in later, so only the symbols on them tell the names.
 */
#include "common/elf/linux.h"
#include "common/elf/elf_symbols.h"

#define SET_PREFIX "__BTF_ID__set8__"
#define FUNCTION_PREFIX "__BTF_ID__func__"

enum { SET_HOLDS_KFUNCS = 1, PAIR_SIZE = 8 };

struct search {
	const struct elf *elf;
	const struct elf_section *section;
	struct elf_symbols table;
};

/* If the symbol lies in the section and has the prefix: the rest of its name, and its offset. */
static const char *match(const struct search *search, const struct elf_symbol *symbol,
			 const char *prefix, uint64_t *offset)
{
	const char *name = bytes_string(search->table.names, symbol->name);

	*offset = symbol->value - search->section->header.sh_addr;
	if (symbol->section != elf_section_index(search->elf, search->section) || !name ||
	    strncmp(name, prefix, strlen(prefix)) != 0 || *offset > search->section->bytes.size ||
	    search->section->bytes.size - *offset < PAIR_SIZE)
		return NULL;
	return name + strlen(prefix);
}

static uint32_t flags_at(const struct search *search, uint64_t offset)
{
	return load_u32(search->section->bytes.data + offset + 4, search->elf->big_endian);
}

/* The name is followed by `__` and a number that makes the symbol unique. */
static string_id function_name(const char *text, const struct strings *strings)
{
	size_t length = strlen(text);

	while (length && text[length - 1] >= '0' && text[length - 1] <= '9')
		length--;
	return length > 2 ? string_find(strings, text, length - 2) : NO_NAME;
}

string_id linux_wanted_function(const char *symbol, const struct strings *strings)
{
	return strncmp(symbol, FUNCTION_PREFIX, strlen(FUNCTION_PREFIX)) == 0
		       ? function_name(symbol + strlen(FUNCTION_PREFIX), strings)
		       : NO_NAME;
}

void linux_find_kfuncs(struct map *kfuncs, const struct elf *elf, const struct strings *strings)
{
	struct search search = {elf, elf_section_named(elf, ".BTF_ids"), {0}};
	uint64_t offset;

	if (!search.section)
		return;
	SCOPED bool *is_in_set = NEW(bool, search.section->bytes.size);

	elf_symbols_open(&search.table, elf, elf_fullest_symtab(elf));
	for (uint32_t i = 1; i < search.table.count; i++) {
		const struct elf_symbol symbol = elf_symbol_at(&search.table, i);

		if (match(&search, &symbol, SET_PREFIX, &offset) &&
		    (flags_at(&search, offset) & SET_HOLDS_KFUNCS))
			memset(is_in_set + offset, true,
			       (size_t)MIN(symbol.size, search.section->bytes.size - offset));
	}
	for (uint32_t i = 1; i < search.table.count; i++) {
		const struct elf_symbol symbol = elf_symbol_at(&search.table, i);
		const char *name = match(&search, &symbol, FUNCTION_PREFIX, &offset);

		if (name && is_in_set[offset])
			*map_at(kfuncs, function_name(name, strings)) |=
				KFUNC_IS_LISTED | flags_at(&search, offset);
	}
}
