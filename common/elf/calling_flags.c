/* Which of its machine's calling conventions a file follows, as each processor supplement has it.
 */
#include "common/elf/dynamic.h"

enum { MACHINE_RISCV = 243, SECTION_GNU_ATTRIBUTES = 0x6ffffff5 };

/* An attribute that GNU's tools give to the whole file, or 0. */
static uint8_t gnu_attribute(const struct elf *elf, uint64_t wanted)
{
	enum { TAG_FILE = 1, TAG_COMPATIBILITY = 32 };
	const struct elf_section *section = elf_section_typed(elf, SECTION_GNU_ATTRIBUTES);
	struct cursor in =
		cursor_over(section ? section->bytes : (struct bytes){0}, elf->big_endian);

	cursor_skip(&in, 5); /* a version, and a length */
	if (strcmp(cursor_string(&in), "gnu") != 0 || cursor_uleb(&in) != TAG_FILE)
		return 0;
	cursor_u32(&in);
	while (cursor_left(&in)) {
		const uint64_t tag = cursor_uleb(&in), value = tag % 2 ? 0 : cursor_uleb(&in);

		if (tag == wanted)
			return (uint8_t)value;
		if (tag % 2 || tag == TAG_COMPATIBILITY)
			cursor_string(&in);
	}
	return 0;
}

/* Past single and soft floats, the values tell apart kinds of registers that loaders can mix. */
static uint8_t mips_floats(const struct elf *elf)
{
	enum { PLACE_IN_SECTION = 7, DOUBLE = 1, SOFT = 3 };
	const struct elf_section *flags = elf_section_named(elf, ".MIPS.abiflags");
	const uint8_t floats = flags && flags->bytes.size > PLACE_IN_SECTION
				       ? flags->bytes.data[PLACE_IN_SECTION]
				       : gnu_attribute(elf, 4);

	return floats > SOFT ? DOUBLE : floats;
}

static void state(uint8_t *facts, uint32_t floats, uint32_t wide_values, uint32_t variant)
{
	facts[CALLING_FLOATS] = (uint8_t)floats;
	facts[CALLING_WIDE_VALUES] = (uint8_t)wide_values;
	facts[CALLING_VARIANT] = (uint8_t)variant;
}

void elf_read_calling_facts(const struct elf *elf, uint8_t facts[CALLING_FACT_COUNT])
{
	const uint32_t flags = elf->header.e_flags;

	switch (elf->header.e_machine) {
	case EM_ARM: /* soft or hard; whether it is the EABI */
		state(facts, flags >> 9 & 3, 0, flags >> 24 ? 2 : 1);
		break;
	case MACHINE_RISCV: /* the width of floats in registers; whether it has 16 registers */
		state(facts, 1 + (flags >> 1 & 3), 0, 1 + (flags >> 3 & 1));
		break;
	case MACHINE_LOONGARCH:
		state(facts, flags & 7, 0, 0);
		break;
	case EM_MIPS: /* n32 or not; the encoding of NaN */
		state(facts, mips_floats(elf), 0, 1 + (flags >> 5 & 1) + 2 * (flags >> 10 & 1));
		break;
	case EM_PPC:
	case EM_PPC64: /* hard, soft or single; the format of long double; ELFv1 or v2 */
		state(facts, gnu_attribute(elf, 4) & 3U, gnu_attribute(elf, 4) >> 2 & 3U,
		      flags & 3);
		break;
	case EM_S390: /* whether vectors go in registers */
		state(facts, 0, gnu_attribute(elf, 8), 0);
		break;
	default:
		state(facts, 0, 0, 0);
	}
}
