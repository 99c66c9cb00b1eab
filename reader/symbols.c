#include "reader/symbols.h"

#include "common/base/recovery.h"
#include "common/elf/elf_symbols.h"

static void list_slots(index_list slots[SYMBOL_KIND_COUNT], const struct symtab *symtab)
{
	for (uint32_t i = 0; i < symtab->entries.count; i++)
		if (symtab->entries.items[i].has_slot)
			vec_push(&slots[symtab->entries.items[i].kind], i);
}

/* NULL after a failure. */
static struct file_symbols *read_symbols(const struct elf *elf, const struct strings *strings,
					 struct error *err)
{
	const struct elf_section *fullest = elf_fullest_symtab(elf);
	const struct elf_section *dynamic = elf_section_typed(elf, SHT_DYNSYM);
	struct file_symbols *symbols = NEW(struct file_symbols, 1);

	if (!elf_read_symtab(elf, fullest, strings, &symbols->fullest, err) ||
	    !elf_read_symtab(elf, dynamic == fullest ? NULL : dynamic, strings, &symbols->dynamic,
			     err)) {
		symbols_free(symbols);
		return NULL;
	}
	for (uint32_t i = 0; i < symbols->fullest.entries.count; i++) {
		const struct symtab_entry *entry = &symbols->fullest.entries.items[i];
		uint32_t *named = map_at(&symbols->first_named, entry->name);
		const bool is_shared = *named;

		if (!*named || (entry->linkage != LINKAGE_LOCAL && !entry->is_old_version))
			*named = i + 1;
		if (is_shared)
			*map_at(&symbols->shared_names, entry->name) = true;
		if (entry->file)
			*map_at(&symbols->first_named, map_pair(entry->file, entry->name)) = i + 1;
	}
	list_slots(symbols->slots[0], &symbols->fullest);
	list_slots(symbols->slots[1], &symbols->dynamic);
	return symbols;
}

bool symbols_of(struct opened_file *file, const struct file_symbols **symbols, struct error *err)
{
	struct hold hold;

	hold_lock(&hold, &file->lock);
	if (!file->symbols)
		file->symbols = read_symbols(&file->elf, file->request.strings, err);
	*symbols = file->symbols;
	hold_release(&hold);
	return *symbols || error_wrap(err, "%s", file->file.path);
}

void symbols_free(struct file_symbols *symbols)
{
	if (!symbols)
		return;
	symtab_free(&symbols->fullest);
	symtab_free(&symbols->dynamic);
	map_free(&symbols->first_named);
	map_free(&symbols->shared_names);
	for (enum symbol_kind kind = 0; kind < SYMBOL_KIND_COUNT; kind++) {
		vec_free(&symbols->slots[0][kind]);
		vec_free(&symbols->slots[1][kind]);
	}
	free(symbols);
}

const struct elf_section *symbols_section(const struct opened_file *file,
					  const struct dict_image *image)
{
	const struct elf *elf = &file->elf;

	if (!file->section || !image->layout)
		return NULL;
	if (image->layout->known_flags & FLAG_DYNAMIC) {
		const struct elf_section *dynsym = elf_section_typed(elf, SHT_DYNSYM);

		/* `ld -r` sets the flag although there is no .dynsym. */
		if ((image->flags & FLAG_DYNAMIC) && (dynsym || elf->header.e_type != ET_REL))
			return dynsym;
		return elf_section_typed(elf, SHT_SYMTAB);
	}
	const struct elf_section *linked = elf_section_at(elf, file->section->header.sh_link);

	if (linked && linked->header.sh_type == SHT_DYNSYM)
		return linked;
	return elf_section_typed(elf, SHT_SYMTAB);
}

/*
 * A table that must have every slot may also have one of padding. With any other number, a linker
 * has copied the section from an object, and the symbol table is another.
 */
struct slot_order symbols_slot_order(const struct file_symbols *symbols,
				     const struct dictionary *dict, enum symbol_kind kind)
{
	const struct elf_section *section = symbols_section(dict->file, dict->image);
	const ctf_entries *written = &dict->symbols[kind];

	if (!section || dict->file->part_count > 1 || dict->is_indexed[kind])
		return (struct slot_order){0};
	const bool is_dynamic = section != elf_fullest_symtab(&dict->file->elf);
	const index_list *entries = &symbols->slots[is_dynamic][kind];
	const bool fits =
		written->count > entries->count
			? written->count - 1 == entries->count && !vec_last(written)->type
			: written->count == entries->count || dict->image->layout->may_omit_slots;

	return (struct slot_order){is_dynamic ? &symbols->dynamic : &symbols->fullest, entries,
				   fits};
}
