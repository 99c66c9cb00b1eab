#include "common/model/symtab.h"

void symtab_free(struct symtab *symtab)
{
	vec_free(&symtab->entries);
	vec_free(&symtab->files);
}

bool symtab_same_slots(const struct symtab *a, const struct symtab *b)
{
	for (uint32_t i = 0, j = 0;; i++, j++) {
		while (i < a->entries.count && !a->entries.items[i].has_slot)
			i++;
		while (j < b->entries.count && !b->entries.items[j].has_slot)
			j++;
		if (i == a->entries.count || j == b->entries.count)
			return i == a->entries.count && j == b->entries.count;
		if (a->entries.items[i].name != b->entries.items[j].name)
			return false;
	}
}

uint32_t *symbol_index_at(struct symbol_index *index, string_id name, uint64_t address)
{
	uint32_t *number = map_at(&index->addresses, address);

	if (!*number)
		*number = (uint32_t)index->addresses.count;
	return map_at(&index->values, map_pair(*number, name));
}

uint32_t symbol_index_get(const struct symbol_index *index, string_id name, uint64_t address)
{
	return map_get(&index->values, map_pair(map_get(&index->addresses, address), name));
}

void symbol_index_free(struct symbol_index *index)
{
	map_free(&index->addresses);
	map_free(&index->values);
}

size_t symbol_source_length(const char *name)
{
	static const char *const renamings[] = {".lto_priv.", ".llvm.", ".__uniq.", "."};
	const size_t stem = strcspn(name, ".");

	for (size_t i = 0; name[stem] && i < COUNT_OF(renamings); i++) {
		const size_t length = strlen(renamings[i]);
		const char *number = name + stem + length;

		if (strncmp(name + stem, renamings[i], length) == 0 &&
		    number[strspn(number, "0123456789")] == 0)
			return stem;
	}
	return stem + strlen(name + stem);
}
