#include "convert/dwarf/relocate.h"

#include <inttypes.h>

#include "common/base/buffer.h"
#include "common/elf/elf_symbols.h"

enum action {
	SET,
	ADD,
	SUBTRACT,
	SKIP, /* code lengths, which we never read */
};

struct rule {
	uint16_t machine, type;
	uint8_t action, size;
	uint16_t bias; /* some machines count thread-local offsets from within the block */
};

/* The numbers are from each processor's ABI supplement; few <elf.h> files have them all. */
/* clang-format off */
static const struct rule rules[] = {
	{EM_X86_64, 10, SET, 4, 0}, {EM_X86_64, 1, SET, 8, 0}, {EM_X86_64, 11, SET, 4, 0},
	{EM_X86_64, 17, SET, 8, 0}, {EM_X86_64, 21, SET, 4, 0},
	{EM_386, 1, SET, 4, 0}, {EM_386, 32, SET, 4, 0}, {EM_386, 36, SKIP, 0, 0},
	{EM_ARM, 2, SET, 4, 0}, {EM_ARM, 106, SET, 4, 0}, {EM_ARM, 9, SET, 4, 0},
	{EM_AARCH64, 258, SET, 4, 0}, {EM_AARCH64, 257, SET, 8, 0},
	{EM_AARCH64, 256, SKIP, 0, 0}, {EM_AARCH64, 1029, SET, 8, 0},
	{EM_RISCV, 1, SET, 4, 0}, {EM_RISCV, 2, SET, 8, 0},
	{EM_RISCV, 8, SET, 4, 0x800}, {EM_RISCV, 9, SET, 8, 0x800},
	{EM_RISCV, 33, ADD, 1, 0}, {EM_RISCV, 34, ADD, 2, 0}, {EM_RISCV, 35, ADD, 4, 0}, {EM_RISCV, 36, ADD, 8, 0},
	{EM_RISCV, 37, SUBTRACT, 1, 0}, {EM_RISCV, 38, SUBTRACT, 2, 0},
	{EM_RISCV, 39, SUBTRACT, 4, 0}, {EM_RISCV, 40, SUBTRACT, 8, 0},
	{EM_RISCV, 54, SET, 1, 0}, {EM_RISCV, 55, SET, 2, 0}, {EM_RISCV, 56, SET, 4, 0},
	{EM_RISCV, 60, SKIP, 0, 0}, {EM_RISCV, 61, SKIP, 0, 0},
	{EM_S390, 4, SET, 4, 0}, {EM_S390, 22, SET, 8, 0}, {EM_S390, 52, SET, 4, 0}, {EM_S390, 53, SET, 8, 0},
	{EM_PPC, 1, SET, 4, 0}, {EM_PPC, 24, SET, 4, 0}, {EM_PPC, 78, SET, 4, 0x8000},
	{EM_PPC64, 1, SET, 4, 0}, {EM_PPC64, 38, SET, 8, 0}, {EM_PPC64, 24, SET, 4, 0}, {EM_PPC64, 43, SET, 8, 0},
	{EM_PPC64, 78, SET, 8, 0x8000},
	{EM_MIPS, 2, SET, 4, 0}, {EM_MIPS, 18, SET, 8, 0},
	{EM_MIPS, 39, SET, 4, 0x8000}, {EM_MIPS, 41, SET, 8, 0x8000},
	{EM_SPARC, 3, SET, 4, 0}, {EM_SPARC, 23, SET, 4, 0}, {EM_SPARC, 32, SET, 8, 0}, {EM_SPARC, 54, SET, 8, 0},
	{EM_SPARC, 76, SET, 4, 0}, {EM_SPARC, 77, SET, 8, 0},
	{MACHINE_LOONGARCH, 1, SET, 4, 0}, {MACHINE_LOONGARCH, 2, SET, 8, 0},
	{MACHINE_LOONGARCH, 8, SET, 4, 0}, {MACHINE_LOONGARCH, 9, SET, 8, 0},
	{MACHINE_LOONGARCH, 47, ADD, 1, 0}, {MACHINE_LOONGARCH, 48, ADD, 2, 0},
	{MACHINE_LOONGARCH, 50, ADD, 4, 0}, {MACHINE_LOONGARCH, 51, ADD, 8, 0},
	{MACHINE_LOONGARCH, 52, SUBTRACT, 1, 0}, {MACHINE_LOONGARCH, 53, SUBTRACT, 2, 0},
	{MACHINE_LOONGARCH, 55, SUBTRACT, 4, 0}, {MACHINE_LOONGARCH, 56, SUBTRACT, 8, 0},
	{MACHINE_LOONGARCH, 107, SKIP, 0, 0}, {MACHINE_LOONGARCH, 108, SKIP, 0, 0},
	{MACHINE_BPF, 3, SET, 4, 0}, {MACHINE_BPF, 2, SET, 8, 0},
	{MACHINE_BPF, 10, SET, 4, 0}, {MACHINE_BPF, 1, SET, 8, 0}, /* before Clang 13 */
};
/* clang-format on */

static const struct rule no_relocation = {.action = SKIP};

static const struct rule *find_rule(uint16_t machine, uint32_t type)
{
	if (machine == EM_SPARCV9 || machine == EM_SPARC32PLUS)
		machine = EM_SPARC;
	for (size_t i = 0; i < COUNT_OF(rules); i++)
		if (rules[i].machine == machine && rules[i].type == type)
			return &rules[i];
	return type == 0 ? &no_relocation : NULL;
}

bool refuse_relocation(uint32_t type, uint16_t machine, struct error *err)
{
	return error_set(err,
			 "relocation type %" PRIu32
			 " of machine %u is not supported; convert the linked file instead",
			 type, machine);
}

static void read_addresses(struct relocator *relocator, const struct elf_section *symtab)
{
	struct elf_symbols table;

	elf_symbols_open(&table, relocator->elf, symtab);
	relocator->symtab = symtab;
	vec_reset(&relocator->addresses, table.count);
	for (uint32_t i = 1; i < table.count; i++) {
		const struct elf_symbol symbol = elf_symbol_at(&table, i);

		relocator->addresses.items[i] = elf_symbol_address(&table, i, &symbol);
		if (symbol.section < relocator->elf->sections.count)
			relocator->addresses.items[i] += relocator->section_offsets[symbol.section];
	}
}

struct relocation {
	uint64_t offset, addend;
	uint32_t symbol, type;
};

struct entry_form {
	bool is_64, big_endian, has_addend, is_mips64;
};

static inline struct relocation decode(const uint8_t *at, struct entry_form form)
{
	const size_t wide = form.is_64 ? 8 : 4;
	const uint64_t info = load_uint(at + wide, wide, form.big_endian);
	struct relocation relocation = {
		.offset = load_uint(at, wide, form.big_endian),
		.addend = form.has_addend ? load_uint(at + 2 * wide, wide, form.big_endian) : 0,
		.symbol = (uint32_t)(form.is_64 ? info >> 32 : info >> 8),
		.type = (uint32_t)(form.is_64 ? info : info & 0xff),
	};

	/* There the word is a symbol, then single bytes, in whichever byte order. */
	if (form.is_mips64) {
		relocation.symbol = load_u32(at + 8, form.big_endian);
		relocation.type = load_u32(at + 12, true);
	}
	return relocation;
}

/* Inlined twice, so that the commonest form is compiled with its sizes known. */
static inline __attribute__((always_inline)) bool apply_all(const struct relocator *relocator,
							    struct bytes table,
							    struct entry_form form, uint8_t *data,
							    size_t size, struct error *err)
{
	const size_t entry_size = (size_t)(form.is_64 ? 8 : 4) * (form.has_addend ? 3 : 2);
	const uint16_t machine = relocator->elf->header.e_machine;
	const uint64_t *addresses = relocator->addresses.items;
	const uint32_t symbol_count = relocator->addresses.count;
	struct rule rule = no_relocation;

	for (size_t at = 0; at + entry_size <= table.size; at += entry_size) {
		const struct relocation relocation = decode(table.data + at, form);

		if (relocation.type != rule.type) {
			const struct rule *found = find_rule(machine, relocation.type);

			if (!found && !relocator->unknown)
				return refuse_relocation(relocation.type, machine, err);
			if (!found) {
				if (relocation.offset < size)
					vec_push(relocator->unknown,
						 {data + relocation.offset, relocation.type});
				continue;
			}
			rule = *found;
		}
		if (rule.action == SKIP)
			continue;
		if (relocation.offset > size || rule.size > size - relocation.offset ||
		    relocation.symbol >= symbol_count)
			return error_set(err, "relocation %zu is out of bounds", at / entry_size);
		uint8_t *place = data + relocation.offset;
		uint64_t value = addresses[relocation.symbol] + relocation.addend - rule.bias;

		if (rule.action != SET || !form.has_addend)
			value = load_uint(place, rule.size, form.big_endian) +
				(rule.action == SUBTRACT ? -value : value);
		store_uint(place, value, rule.size, form.big_endian);
	}
	return true;
}

/*
 * SHT_CREL is a count with flags, then for each relocation what has changed since the last. This
 * spells it out as 64-bit SHT_REL or SHT_RELA.
 */
static bool expand_compact(struct bytes compact, struct buffer *table, bool *has_addend)
{
	struct cursor in = cursor_over(compact, false);
	const uint64_t header = cursor_uleb(&in);
	const unsigned flag_bits = header & 4 ? 3 : 2;
	struct relocation last = {0};

	*has_addend = header & 4;
	for (uint64_t left = header >> 3; left && !in.overrun; left--) {
		const uint8_t first = cursor_u8(&in);

		last.offset += (first & 0x7fU) >> flag_bits;
		if (first & 0x80)
			last.offset += cursor_uleb(&in) << (7 - flag_bits);
		if (first & 1)
			last.symbol += (uint32_t)cursor_leb128(&in, true);
		if (first & 2)
			last.type += (uint32_t)cursor_leb128(&in, true);
		if (first & header & 4)
			last.addend += cursor_leb128(&in, true);
		buffer_uint(table, last.offset << (header & 3), 8);
		buffer_uint(table, (uint64_t)last.symbol << 32 | last.type, 8);
		if (*has_addend)
			buffer_uint(table, last.addend, 8);
	}
	return !in.overrun;
}

static bool apply_compact(const struct relocator *relocator, struct bytes compact, uint8_t *data,
			  size_t size, struct error *err)
{
	struct entry_form form = {.is_64 = true, .big_endian = relocator->elf->big_endian};
	SCOPED struct buffer table = {.big_endian = form.big_endian};
	return expand_compact(compact, &table, &form.has_addend)
		       ? apply_all(relocator, buffer_bytes(&table), form, data, size, err)
		       : error_set(err, "its compact relocations are cut short");
}

bool relocate(struct relocator *relocator, const struct elf_section *relocations, uint8_t *data,
	      size_t size, struct error *err)
{
	const struct elf *elf = relocator->elf;
	const struct elf_section *symtab = elf_section_at(elf, relocations->header.sh_link);
	const struct entry_form form = {elf->is_64, elf->big_endian,
					relocations->header.sh_type == SHT_RELA,
					elf->is_64 && elf->header.e_machine == EM_MIPS};

	if (!symtab || symtab->header.sh_type != SHT_SYMTAB ||
	    (relocator->symtab && symtab != relocator->symtab))
		return error_set(err, "its relocations have no symbol table");
	if (!relocator->symtab)
		read_addresses(relocator, symtab);
	if (relocations->header.sh_type == SECTION_CREL)
		return apply_compact(relocator, relocations->bytes, data, size, err);
	if (!elf_is_relocation(&relocations->header))
		return error_set(err, "its relocations are in the unknown encoding 0x%" PRIx32,
				 relocations->header.sh_type);
	if (form.is_64 && !form.big_endian && form.has_addend && !form.is_mips64)
		return apply_all(relocator, relocations->bytes,
				 (struct entry_form){true, false, true, false}, data, size, err);
	return apply_all(relocator, relocations->bytes, form, data, size, err);
}

void relocator_free(struct relocator *relocator)
{
	vec_free(&relocator->addresses);
}
