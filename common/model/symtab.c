#include "common/model/symtab.h"

void symtab_free(struct symtab *symtab)
{
	vec_free(&symtab->entries);
	vec_free(&symtab->files);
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
