/* Removing sections from a plan, and mending everything that counts them. */
#include "common/elf/elf_symbols.h"
#include "writer/elf/section_plan.h"

static bool is_removed(const struct section_plan *plan, uint64_t index)
{
	return index < plan->sections.count && plan->sections.items[index].is_removed;
}

/* A group is a word of flags, then its members. */
static bool group_survives(const struct section_plan *plan, const struct planned_section *group)
{
	for (size_t at = 4; at + 4 <= group->bytes.size; at += 4)
		if (!is_removed(plan, load_u32(group->bytes.data + at, plan->elf->big_endian)))
			return true;
	return group->bytes.size < 8;
}

static void remove_dependents(struct section_plan *plan)
{
	EACH (section, &plan->sections) {
		const GElf_Shdr *header = &section->header;

		if (section == plan->sections.items || (header->sh_flags & SHF_ALLOC))
			continue;
		if (elf_is_relocation(header))
			section->is_removed |= is_removed(plan, header->sh_info) ||
					       header->sh_info == plan->ctf_index;
		if (elf_is_relocation(header) || header->sh_type == SHT_SYMTAB_SHNDX)
			section->is_removed |= is_removed(plan, header->sh_link);
	}
	EACH (section, &plan->sections)
		if (section != plan->sections.items && section->header.sh_type == SHT_GROUP)
			section->is_removed |= !group_survives(plan, section);
	plan->sections.items[plan->names_index].is_removed = false;
}

/* .dynsym is loaded, so the sections that it may refer to must keep their numbers. */
static uint32_t first_movable_index(const struct section_plan *plan)
{
	uint32_t index = plan->sections.count;

	if (!elf_section_typed(plan->elf, SHT_DYNSYM))
		return 1;
	while (index > 1 && !(plan->sections.items[index - 1].header.sh_flags & SHF_ALLOC))
		index--;
	return index;
}

static uint32_t renumber(const struct section_plan *plan, const uint32_t *numbers, uint64_t index)
{
	return index < plan->sections.count ? numbers[index] : (uint32_t)index;
}

static void renumber_group(const struct section_plan *plan, const uint32_t *numbers,
			   struct planned_section *group)
{
	struct buffer *words = plan_edit(plan, group);
	const size_t size = words->size;

	words->size = MIN(size, (size_t)4);
	for (size_t at = 4; at + 4 <= size; at += 4) {
		const uint32_t member = load_u32(words->data + at, words->big_endian);

		if (!is_removed(plan, member))
			buffer_u32(words, renumber(plan, numbers, member));
	}
	plan_edited(group);
}

/* A symbol of a removed section becomes a plain zero, in case something still refers to it. */
static void renumber_symbols(const struct section_plan *plan, const uint32_t *numbers,
			     uint32_t index)
{
	const struct elf *elf = plan->elf;
	const size_t info_at =
		elf->is_64 ? offsetof(Elf64_Sym, st_info) : offsetof(Elf32_Sym, st_info);
	uint8_t *entries = plan_edit(plan, &plan->sections.items[index])->data;
	struct buffer *long_indexes = NULL;
	struct elf_symbols table;

	elf_symbols_open(&table, elf, &elf->sections.items[index]);
	EACH (section, &plan->sections)
		if (section->header.sh_type == SHT_SYMTAB_SHNDX && section->bytes.size &&
		    section->bytes.data == table.long_indexes.data)
			long_indexes = plan_edit(plan, section);
	for (uint32_t i = 1; i < table.count; i++) {
		const struct elf_symbol symbol = elf_symbol_at(&table, i);
		uint8_t *info = entries + i * elf_symbol_size(elf) + info_at;
		uint32_t number = renumber(plan, numbers, symbol.section);
		const bool is_long = number >= SHN_LORESERVE;

		if (!symbol.section)
			continue;
		if (is_removed(plan, symbol.section)) {
			*info = (uint8_t)GELF_ST_INFO(symbol.binding, STT_NOTYPE);
			number = SHN_ABS;
		}
		store_uint(info + 2, is_long ? SHN_XINDEX : number, 2, elf->big_endian);
		if (long_indexes && i < long_indexes->size / 4)
			store_uint(long_indexes->data + (size_t)i * 4, is_long ? number : 0, 4,
				   elf->big_endian);
	}
}

static void renumber_contents(struct section_plan *plan, const uint32_t *numbers)
{
	for (uint32_t index = 1; index < plan->sections.count; index++) {
		struct planned_section *section = &plan->sections.items[index];
		GElf_Shdr *header = &section->header;

		if (section->is_removed)
			continue;
		header->sh_link = renumber(plan, numbers, header->sh_link);
		if (elf_is_relocation(header) || (header->sh_flags & SHF_INFO_LINK))
			header->sh_info = renumber(plan, numbers, header->sh_info);
		if (header->sh_type == SHT_GROUP)
			renumber_group(plan, numbers, section);
		else if (header->sh_type == SHT_SYMTAB)
			renumber_symbols(plan, numbers, index);
	}
}

void plan_remove_sections(struct section_plan *plan)
{
	SCOPED uint32_t *numbers = NEW(uint32_t, plan->sections.count);
	const uint32_t first_movable = first_movable_index(plan);
	uint32_t kept = 0;
	bool removes_any = false;

	remove_dependents(plan);
	plan->first_removed = UINT64_MAX;
	for (uint32_t index = 0; index < plan->sections.count; index++) {
		const struct planned_section *section = &plan->sections.items[index];

		removes_any |= section->is_removed;
		if (section->is_removed && section->bytes.size)
			plan->first_removed = MIN(plan->first_removed, section->header.sh_offset);
		if (!is_removed(plan, index))
			numbers[index] = kept;
		kept += !is_removed(plan, index) || index < first_movable;
	}
	if (!removes_any)
		return;
	renumber_contents(plan, numbers);
	plan_remove_symbols(plan);
	plan->names_index = numbers[plan->names_index];
	plan->ctf_index = numbers[plan->ctf_index];
	kept = 0;
	for (uint32_t index = 0; index < plan->sections.count; index++) {
		struct planned_section section = plan->sections.items[index];

		if (section.is_removed)
			buffer_free(&section.edited);
		if (!section.is_removed || index < first_movable)
			plan->sections.items[kept++] =
				section.is_removed ? (struct planned_section){0} : section;
	}
	plan->sections.count = kept;
}
