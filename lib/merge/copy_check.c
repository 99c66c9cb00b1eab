#include "lib/merge/steps.h"

#include "common/elf/elf_symbols.h"
#include "reader/symbols.h"
#include "writer/ctf/encoder.h"

struct copy {
	struct opened_file *source;
	const struct elf *destination;
	const char *path;				 /* of the destination */
	const struct elf_section *old_table, *new_table; /* of symbols, as readers choose them */
};

static struct bytes names_of(const struct elf *elf, const struct elf_section *table)
{
	const struct elf_section *names = table ? elf_section_at(elf, table->header.sh_link) : NULL;

	return names ? names->bytes : (struct bytes){0};
}

static bool check_slots(const struct copy *copy, struct error *err)
{
	const struct opened_file *source = copy->source;
	struct symtab old = {0}, new = {0};
	const bool ok =
		(elf_read_symtab(&source->elf, copy->old_table, source->request.strings, &old,
				 err) ||
		 error_wrap(err, "%s", source->file.path)) &&
		(elf_read_symtab(copy->destination, copy->new_table, source->request.strings, &new,
				 err) ||
		 error_wrap(err, "%s", copy->path)) &&
		(symtab_same_slots(&old, &new) ||
		 error_raise(
			 err, ERROR_CANNOT_COPY,
			 "%s: its symbols are not those of %s, so they would get the wrong types",
			 copy->path, source->file.path));

	symtab_free(&old);
	symtab_free(&new);
	return ok;
}

bool check_copy_is_true(struct opened_file *source, const struct elf *destination,
			const char *destination_path, const struct settings *settings,
			struct error *err)
{
	struct copy copy = {source, destination, destination_path, NULL, NULL};
	bool has_slots = false;

	for (image_id id = 0; id < source->images.count; id++) {
		const struct dict_image *image = &source->images.items[id];
		const struct dictionary *dict;

		if (!image->format->has_slots)
			return true;
		if (!reader_dictionary(source, id, &dict, err))
			return false;
		copy.old_table = symbols_section(source, image);
		copy.new_table = image->ctf->has_indexes
					 ? symbols_section_by_flags(destination, image)
					 : sun_symbol_order(settings, destination);
		has_slots |= dictionary_has_typed_slots(dict);
		if (dict->has_suspect_arrays)
			return error_raise(err, ERROR_CANNOT_COPY, "%s: " SUSPECT_ARRAYS_MESSAGE,
					   source->file.path);
		if (dict->uses_external_strings &&
		    !bytes_equal(names_of(&source->elf, copy.old_table),
				 names_of(destination, copy.new_table)))
			return error_raise(
				err, ERROR_CANNOT_COPY,
				"%s: lacks the names that the CTF of %s takes from its ELF strings",
				destination_path, source->file.path);
	}
	return !has_slots || !copy.new_table || check_slots(&copy, err);
}
