#include "reader/symbols.h"

#include "common/base/recovery.h"
#include "common/elf/elf_symbols.h"

static void list_slots(struct slot_list lists[SYMBOL_KIND_COUNT], const struct symtab *symtab)
{
	for (uint32_t i = 0; i < symtab->entries.count; i++) {
		const struct symtab_entry *entry = &symtab->entries.items[i];

		if (entry->has_slot) {
			vec_push(&lists[entry->kind].all, i);
			lists[entry->kind].is_disputed |= entry->is_slot_disputed;
		}
	}
	for (struct slot_list *list = lists; list < lists + SYMBOL_KIND_COUNT; list++)
		for (uint32_t i = 0; list->is_disputed && i < list->all.count; i++)
			if (!symtab->entries.items[list->all.items[i]].is_slot_disputed)
				vec_push(&list->undisputed, list->all.items[i]);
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
		for (int table = 0; table < 2; table++) {
			vec_free(&symbols->slots[table][kind].all);
			vec_free(&symbols->slots[table][kind].undisputed);
		}
	}
	free(symbols);
}

const struct elf_section *symbols_section_by_flags(const struct elf *elf,
						   const struct dict_image *image)
{
	const struct elf_section *dynsym = elf_section_typed(elf, SHT_DYNSYM);

	/* `ld -r` sets the flag although there is no .dynsym. */
	if ((image->flags & FLAG_DYNAMIC) && (dynsym || elf->header.e_type != ET_REL))
		return dynsym;
	return elf_section_typed(elf, SHT_SYMTAB);
}

const struct elf_section *symbols_section(const struct opened_file *file,
					  const struct dict_image *image)
{
	const struct elf *elf = &file->elf;

	if (!file->section || !image->format->has_slots)
		return NULL;
	if (image->ctf->known_flags & FLAG_DYNAMIC)
		return symbols_section_by_flags(elf, image);
	const struct elf_section *linked = elf_section_at(elf, file->section->header.sh_link);

	if (linked && linked->header.sh_type == SHT_DYNSYM)
		return linked;
	return elf_section_typed(elf, SHT_SYMTAB);
}

/* 0 if it cannot be told. */
static uint64_t size_of(const struct dictionary *dict, type_id id)
{
	enum { MAX_STEPS = 64 };
	uint64_t count = 1;

	for (int steps = 0; id && dictionary_owner(dict, id) && steps < MAX_STEPS; steps++) {
		const struct type *type = dictionary_type(dict, id);

		if (type->kind == KIND_POINTER)
			return count * dict->pointer_size;
		if (type->kind != KIND_ARRAY && !kind_is_alias(type->kind))
			return count * type->size;
		count *= type->kind == KIND_ARRAY ? type->size : 1;
		id = type->ref;
	}
	return 0;
}

/* How many typed slots have no symbol in that order, or one of another size. */
static uint32_t count_misfits(const struct dictionary *dict, enum symbol_kind kind,
			      const struct symtab *symtab, const index_list *entries)
{
	const ctf_entries *written = &dict->symbols[kind];
	uint32_t misfits = 0;

	for (uint32_t slot = 0; slot < written->count; slot++) {
		const type_id type = written->items[slot].type;
		const uint64_t size = kind == SYMBOL_DATA ? size_of(dict, type) : 0;

		if (slot >= entries->count)
			misfits += type != NO_TYPE;
		else
			misfits += size && size != symtab->entries.items[entries->items[slot]].size;
	}
	return misfits;
}

/*
 * Tells whether a table has slots for the symbols that libctf stopped counting in 2.45. Under the
 * wrong rule each later symbol has its neighbour's type, which is seldom of its size:
 *
 *	symbols		_end (1 byte)	count (4)	ratio (8)
 *	slots		int		double				so `_end` has none
 */
static void choose_rule(struct slot_order *order, const struct slot_list *list,
			const struct dictionary *dict, enum symbol_kind kind)
{
	const ctf_entries *written = &dict->symbols[kind];
	const uint32_t last = written->count - 1;

	order->is_disputed = written->count && last < list->all.count &&
			     (last >= list->undisputed.count ||
			      list->all.items[last] != list->undisputed.items[last]);
	if (!order->is_disputed)
		return;
	const uint32_t old_misfits = count_misfits(dict, kind, order->symtab, &list->all);
	const uint32_t new_misfits = count_misfits(dict, kind, order->symtab, &list->undisputed);

	if (new_misfits <= old_misfits)
		order->entries = &list->undisputed;
	if (new_misfits == old_misfits) {
		order->other_entries = &list->all;
		order->written = written;
	}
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
	const struct slot_list *list = &symbols->slots[is_dynamic][kind];
	const index_list *entries = &list->all;
	const bool fits =
		written->count > entries->count
			? written->count - 1 == entries->count && !vec_last(written)->type
			: written->count == entries->count || dict->image->ctf->may_omit_slots;
	struct slot_order order = {.symtab = is_dynamic ? &symbols->dynamic : &symbols->fullest,
				   .entries = entries,
				   .fits = fits};

	if (list->is_disputed && dict->image->ctf->is_for_libctf)
		choose_rule(&order, list, dict, kind);
	return order;
}

static int compare_indexes(const void *a, const void *b)
{
	return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

const struct symtab_entry *slot_entry(struct slot_order order, uint32_t slot)
{
	if (!order.fits || slot >= order.entries->count)
		return NULL;
	const uint32_t *index = &order.entries->items[slot];

	/* Where nothing tells the rule, a symbol has a type only if both give it the same. */
	if (order.other_entries) {
		const index_list *others = order.other_entries;
		const uint32_t *other = bsearch(index, others->items, others->count, sizeof *index,
						compare_indexes);
		const size_t other_slot = (size_t)(other - others->items);

		if (other_slot >= order.written->count ||
		    order.written->items[other_slot].type != order.written->items[slot].type)
			return NULL;
	}
	return &order.symtab->entries.items[*index];
}
