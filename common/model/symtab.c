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
		const struct symtab_entry *x = &a->entries.items[i], *y = &b->entries.items[j];

		if (x->name != y->name || x->kind != y->kind ||
		    (x->kind == SYMBOL_DATA && x->size != y->size))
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

static bool is_one_of(const char *suffix, size_t length, const char *const *words)
{
	for (; *words; words++)
		if (strncmp(suffix, *words, length) == 0 && !(*words)[length])
			return true;
	return false;
}

size_t symbol_source_length(const char *name)
{
	enum { MODULE_HASH_LENGTH = 32 }; /* ThinLTO's, on statics that CFI exports */
	static const char *const renamings[] = {"lto_priv", "llvm", "__uniq", "cfi", "dfsan", NULL};
	const size_t stem = strcspn(name, ".");

	for (const char *suffix = name + stem; *suffix++;) {
		const size_t length = strcspn(suffix, ".");
		const char *digits =
			length == MODULE_HASH_LENGTH ? "0123456789abcdef" : "0123456789";

		if (!stem ||
		    (strspn(suffix, digits) != length && !is_one_of(suffix, length, renamings)))
			return strlen(name);
		suffix += length;
	}
	return stem;
}

bool symbol_is_renamed(const char *name)
{
	const char *suffix = name + symbol_source_length(name);

	return suffix[0] && suffix[1] > '9';
}

bool symbol_is_clone(const char *name)
{
	static const char *const marks[] = {"isra",	   "constprop", "part",	  "cold",
					    "specialized", "__part",	"cfi_jt", NULL};

	for (const char *dot = name; (dot = strchr(dot, '.')); dot++)
		if (is_one_of(dot + 1, strcspn(dot + 1, "."), marks))
			return true;
	return false;
}
