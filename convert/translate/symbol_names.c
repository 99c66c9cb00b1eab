#include "convert/translate/symbol_names.h"

#include <stdatomic.h>

#define SEVERAL UINT32_MAX

static string_id source_name(const struct strings *strings, string_id name)
{
	const char *text = string_text(strings, name);
	const size_t length = symbol_source_length(text);

	return text[length] ? string_intern_sized(strings, text, length) : name;
}

void symbol_names_init(struct symbol_names *names, const struct symtab *symtab,
		       const struct strings *strings)
{
	SCOPED index_list all = {0};

	*names = (struct symbol_names){
		.symtab = symtab, .strings = strings, .is_present = symtab->is_present};
	EACH (entry, &symtab->entries) {
		vec_push(&all, entry->name);
		if (entry->has_suffix)
			vec_push(&all, source_name(strings, entry->name));
	}
	names->count = strings_count(strings);
	names->bits = NEW(uint64_t, names->count / 64 + 1);
	EACH (name, &all)
		names->bits[*name / 64] |= (uint64_t)1 << *name % 64;
}

enum { BY_NAME, BY_ADDRESS, CLONES, INDEX_COUNT };

static void free_indexes(struct map *indexes)
{
	for (int i = 0; indexes && i < INDEX_COUNT; i++)
		map_free(&indexes[i]);
	free(indexes);
}

void symbol_names_free(struct symbol_names *names)
{
	free(names->bits);
	free_indexes(names->data);
}

static void note(const struct symtab *symtab, uint32_t *known, uint32_t index)
{
	const struct symtab_entry *entries = symtab->entries.items;

	if (!*known)
		*known = index + 1;
	else if (*known != SEVERAL && entries[*known - 1].size != entries[index].size)
		*known = SEVERAL;
}

/* Few files need these, so whoever asks first makes them. */
static const struct map *indexes_of(struct symbol_names *names)
{
	const struct symtab *symtab = names->symtab;
	struct map *made = names->data;

	if (made)
		return made;
	struct map *indexes = NEW(struct map, INDEX_COUNT);

	for (uint32_t i = 0; i < symtab->entries.count; i++) {
		const struct symtab_entry *entry = &symtab->entries.items[i];

		if (entry->kind == SYMBOL_FUNCTION && entry->has_suffix &&
		    symbol_is_clone(string_text(names->strings, entry->name)))
			*map_at(&indexes[CLONES], entry->address) = true;
		if (entry->kind != SYMBOL_DATA || !entry->size)
			continue;
		note(symtab, map_at(&indexes[BY_NAME], source_name(names->strings, entry->name)),
		     i);
		note(symtab, map_at(&indexes[BY_ADDRESS], entry->address), i);
	}
	if (!atomic_compare_exchange_strong(&names->data, &made, indexes))
		free_indexes(indexes);
	return names->data;
}

uint64_t symbol_names_size_of(struct symbol_names *names, string_id name, uint64_t address)
{
	const uint32_t found = map_get(&indexes_of(names)[address ? BY_ADDRESS : BY_NAME],
				       address ? address : name);

	return found && found != SEVERAL ? names->symtab->entries.items[found - 1].size : 0;
}

bool symbol_names_has_clone(struct symbol_names *names, uint64_t address)
{
	return map_get(&indexes_of(names)[CLONES], address);
}
