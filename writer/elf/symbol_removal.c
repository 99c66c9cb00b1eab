/*
 * Taking an object's symbols away with their sections. A linker would copy them to its output, and
 * so give that another build id than if the object had never had those sections.
 */
#include "common/elf/elf_symbols.h"
#include "writer/elf/section_plan.h"

enum { SECTION_ADDRSIG = 0x6fff4c03, SECTION_CALL_GRAPH = 0x6fff4c09 }; /* LLVM's */

struct removal {
	struct section_plan *plan;
	struct elf_symbols table;
	uint32_t table_index;
	bool *is_kept;
	uint32_t *numbers; /* NULL while the symbols in use are being found */
};

static uint32_t refer_to(struct removal *removal, uint64_t symbol)
{
	if (symbol >= removal->table.count)
		return (uint32_t)symbol;
	removal->is_kept[symbol] = true;
	return removal->numbers ? removal->numbers[symbol] : (uint32_t)symbol;
}

static void visit_relocations(struct removal *removal, struct planned_section *section)
{
	const struct elf *elf = removal->plan->elf;
	const size_t word = elf->is_64 ? 8 : 4;
	const size_t size = (section->header.sh_type == SHT_RELA ? 3 : 2) * word;
	/* MIPS has the symbol first in either byte order. */
	const bool comes_second =
		elf->is_64 && !elf->big_endian && elf->header.e_machine != EM_MIPS;
	const uint32_t shift = elf->is_64 ? 0 : 8;
	uint8_t *edited = removal->numbers ? plan_edit(removal->plan, section)->data : NULL;

	for (size_t at = 0; at + size <= section->bytes.size; at += size) {
		const size_t field = at + word + (comes_second ? 4 : 0);
		const uint32_t info = load_u32(section->bytes.data + field, elf->big_endian);
		const uint32_t symbol = refer_to(removal, info >> shift);

		if (edited)
			store_uint(edited + field, symbol << shift | (info & ((1U << shift) - 1)),
				   4, elf->big_endian);
	}
}

/* A list of ULEB128 numbers. None grows, so each is written back in the bytes that it had. */
static void visit_addrsig(struct removal *removal, struct planned_section *section)
{
	enum { MAX_LENGTH = 5 };
	uint8_t *edited = removal->numbers ? plan_edit(removal->plan, section)->data : NULL;
	uint64_t symbol = 0;

	for (size_t at = 0, start = 0; at < section->bytes.size; at++) {
		if (at - start < MAX_LENGTH)
			symbol |= (uint64_t)(section->bytes.data[at] & 0x7f) << 7 * (at - start);
		if (section->bytes.data[at] & 0x80)
			continue;
		for (symbol = refer_to(removal, symbol); start <= at; start++, symbol >>= 7)
			if (edited)
				edited[start] =
					(uint8_t)((symbol & 0x7f) | (start < at ? 0x80 : 0));
		symbol = 0;
	}
}

/* For the table itself, and for its long section indexes. */
static void close_gaps(const struct removal *removal, struct planned_section *section, size_t size)
{
	struct buffer *entries = plan_edit(removal->plan, section);
	const size_t count = MIN(entries->size / size, (size_t)removal->table.count);

	entries->size = 0;
	for (size_t i = 0; i < count; i++)
		if (removal->is_kept[i]) {
			memmove(entries->data + entries->size, entries->data + i * size, size);
			entries->size += size;
		}
	plan_edited(section);
}

/* False if some section refers to symbols in a way that we do not know. */
static bool visit_references(struct removal *removal)
{
	const struct elf *elf = removal->plan->elf;

	for (uint32_t index = 1; index < elf->sections.count; index++) {
		struct planned_section *section = &removal->plan->sections.items[index];
		const uint32_t type = section->header.sh_type;

		if (section->is_removed || index == removal->plan->ctf_index ||
		    elf->sections.items[index].header.sh_link != removal->table_index)
			continue;
		if (type == SHT_REL || type == SHT_RELA)
			visit_relocations(removal, section);
		else if (type == SHT_GROUP)
			section->header.sh_info = refer_to(removal, section->header.sh_info);
		else if (type == SECTION_ADDRSIG)
			visit_addrsig(removal, section);
		else if (type == SHT_SYMTAB_SHNDX && removal->numbers)
			close_gaps(removal, section, sizeof(Elf32_Word));
		else if (type != SHT_SYMTAB_SHNDX && type != SECTION_CALL_GRAPH)
			return false;
	}
	return true;
}

void plan_remove_symbols(struct section_plan *plan)
{
	const struct elf *elf = plan->elf;
	const struct elf_section *symtab = elf_section_typed(elf, SHT_SYMTAB);
	struct removal removal = {.plan = plan};

	if (elf->header.e_type != ET_REL || !symtab)
		return;
	removal.table_index = elf_section_index(elf, symtab);
	elf_symbols_open(&removal.table, elf, symtab);
	struct planned_section *section = &plan->sections.items[removal.table_index];
	SCOPED bool *is_kept = NEW(bool, removal.table.count);
	SCOPED uint32_t *numbers = NEW(uint32_t, (size_t)removal.table.count + 1);

	removal.is_kept = is_kept;
	for (uint32_t i = 0; i < removal.table.count; i++) {
		const struct elf_symbol symbol = elf_symbol_at(&removal.table, i);

		/* Where Sun's CTF has a slot for a symbol, the rest must keep their order. */
		is_kept[i] = !i || symbol.binding != STB_LOCAL || symbol.type == STT_OBJECT ||
			     symbol.type == STT_FUNC || symbol.section >= elf->sections.count ||
			     !plan->sections.items[symbol.section].is_removed;
	}
	if (section->is_removed || !visit_references(&removal))
		return;
	for (uint32_t i = 0; i < removal.table.count; i++)
		numbers[i + 1] = numbers[i] + is_kept[i];
	removal.numbers = numbers;
	visit_references(&removal);
	close_gaps(&removal, section, elf_symbol_size(elf));
	section->header.sh_info = numbers[MIN(section->header.sh_info, removal.table.count)];
}
