/*
 * Whether a function's code takes its arguments where its prototype puts them. A BPF program that
 * attaches to it reads those registers, whatever an attribute or the optimiser has done.
 */
#include "convert/dwarf/location.h"
#include "convert/translate/translator.h"

enum { MAX_REGISTERS = 8 };

/* The registers for integer arguments, by DWARF's numbering. */
static const struct convention {
	uint16_t machine;
	uint8_t count, registers[MAX_REGISTERS];
} conventions[] = {
	{EM_X86_64, 6, {5, 4, 1, 2, 8, 9}},
	{EM_AARCH64, 8, {0, 1, 2, 3, 4, 5, 6, 7}},
	{EM_ARM, 4, {0, 1, 2, 3}},
	{EM_RISCV, 8, {10, 11, 12, 13, 14, 15, 16, 17}},
	{EM_S390, 5, {2, 3, 4, 5, 6}},
	{EM_PPC, 8, {3, 4, 5, 6, 7, 8, 9, 10}},
	{EM_PPC64, 8, {3, 4, 5, 6, 7, 8, 9, 10}},
	{MACHINE_LOONGARCH, 8, {4, 5, 6, 7, 8, 9, 10, 11}},
	{MACHINE_BPF, 5, {1, 2, 3, 4, 5}},
	{EM_NONE, 0, {0}},
};

static const struct convention *convention_of(uint16_t machine)
{
	const struct convention *convention = conventions;

	while (convention->count && convention->machine != machine)
		convention++;
	return convention;
}

/* Through typedefs and qualifiers. Void, and anything unreadable, has no tag. */
static struct entry underlying(struct translator *translator, entry_ref ref)
{
	enum { MAX_STEPS = 64 };

	for (int steps = 0; ref && steps < MAX_STEPS; steps++) {
		const struct entry entry =
			*reader_head(translator->reader, translator_find(translator, ref));

		if (!(entry.flags & ENTRY_STUB) && entry.tag != DW_TAG_typedef &&
		    entry.tag != DW_TAG_const_type && entry.tag != DW_TAG_volatile_type &&
		    entry.tag != DW_TAG_restrict_type && !entry_is_other_qualifier(&entry))
			return entry;
		ref = entry.flags & ENTRY_STUB ? entry.origin : entry.type;
	}
	return (struct entry){0};
}

static bool takes_one_register(const struct translator *translator, const struct entry *type)
{
	const bool is_integer = type->tag == DW_TAG_enumeration_type ||
				(type->tag == DW_TAG_base_type && type->encoding != DW_ATE_float &&
				 type->encoding != DW_ATE_complex_float);

	return type->tag == DW_TAG_pointer_type ||
	       (is_integer && type->size <= translator->pointer_size);
}

/* A repeat was read without its parts. They are read once, for all that ask. */
static struct entry with_parts(struct translator *translator, const struct entry *record)
{
	struct unit_reader *reader = translator->reader;

	if (!record->is_repeat || record->part_count)
		return *record;
	const head_id loaded = unit_reader_load(reader, record->position, translator->err);
	struct entry *head = reader_head(reader, translator_find(translator, record->position));

	translator->has_failed |= !loaded;
	head->first_part = reader_head(reader, loaded)->first_part;
	head->part_count = reader_head(reader, loaded)->part_count;
	return *head;
}

/* x86-64 passes a small struct in registers, unless it is packed so that a member is askew. */
static bool is_small_but_on_stack(struct translator *translator, const struct entry *record)
{
	if (translator->machine != EM_X86_64 || record->tag != DW_TAG_structure_type ||
	    record->size > 16)
		return false;
	const struct entry whole = with_parts(translator, record);

	for (uint32_t i = 0; i < MIN(whole.part_count, 16U); i++) {
		const struct part member =
			translator->reader->entries.parts.items[whole.first_part + i];
		const struct entry type = underlying(translator, member.type);
		const uint64_t size =
			type.tag == DW_TAG_pointer_type ? translator->pointer_size : type.size;

		if (!member.bit_size && size && takes_one_register(translator, &type) &&
		    member.value / 8 % size)
			return true;
	}
	return false;
}

/* Where the code finds the first parameters of its prototype. */
struct arrivals {
	int registers[MAX_REGISTERS + 1];
	uint32_t located; /* how many of all its parameters have a location */
	bool has_constant;
};

/* A clone lists the parameters in any order, each citing its original, so they go by name. */
static uint32_t position_of(struct translator *translator, const struct entry *prototype,
			    entry_ref origin)
{
	const string_id name =
		reader_head(translator->reader, translator_find(translator, origin))->name;
	const struct part *parts = translator->reader->entries.parts.items + prototype->first_part;
	uint32_t position = 0;

	while (position < MIN(prototype->part_count, MAX_REGISTERS + 1U) &&
	       parts[position].name != name)
		position++;
	return name ? position : UINT32_MAX;
}

static struct arrivals find_arrivals(struct translator *translator, const struct entry *code,
				     uint64_t address, const struct entry *prototype)
{
	struct unit_context *found =
		unit_reader_body(translator->reader, code->position, translator->err);
	const struct body *body = &translator->reader->body;
	struct arrivals arrivals = {0};

	for (size_t i = 0; i < COUNT_OF(arrivals.registers); i++)
		arrivals.registers[i] = NO_REGISTER;
	translator->has_failed |= !found;
	if (!found)
		return arrivals;
	struct unit_context context = *found; /* a list that cannot be read is only no evidence */

	for (uint32_t i = 0; i < body->parameters.count; i++) {
		const struct parameter *parameter = &body->parameters.items[i];
		const uint32_t position =
			parameter->origin ? position_of(translator, prototype, parameter->origin)
					  : i;

		arrivals.located += parameter->location.form != 0;
		arrivals.has_constant |= parameter->is_constant;
		if (position < COUNT_OF(arrivals.registers))
			arrivals.registers[position] =
				arrival_register(&context, &parameter->location, address);
	}
	return arrivals;
}

static enum passing compare_registers(struct translator *translator, const struct entry *prototype,
				      const struct arrivals *arrivals)
{
	const struct convention *convention = convention_of(translator->machine);
	const struct entry result = underlying(translator, prototype->type);
	/* A struct that is returned may take the first register. */
	bool is_predictable = !result.tag || result.tag == DW_TAG_base_type ||
			      takes_one_register(translator, &result);
	uint32_t confirmed = 0;

	for (uint32_t i = 0; i < prototype->part_count; i++) {
		const struct entry type = underlying(
			translator,
			translator->reader->entries.parts.items[prototype->first_part + i].type);

		if (is_small_but_on_stack(translator, &type))
			return PASSING_ALTERED;
		is_predictable &= i <= convention->count && takes_one_register(translator, &type);
		if (!is_predictable || arrivals->registers[i] == NO_REGISTER)
			continue;
		if (i < convention->count && arrivals->registers[i] == convention->registers[i])
			confirmed++;
		else if (memchr(convention->registers, arrivals->registers[i], convention->count))
			return PASSING_ALTERED;
	}
	return confirmed == prototype->part_count ? PASSING_CONFIRMED : PASSING_PRESUMED;
}

enum passing judge_passing(struct translator *translator, const struct unit_root *root,
			   const struct entry *code, uint64_t address,
			   const struct entry *prototype, bool is_static)
{
	const struct arrivals arrivals = find_arrivals(translator, code, address, prototype);
	/*
	 * GCC renames a function whose signature it changes. Clang just drops a static's parameter.
	 */
	const bool may_drop = is_static && strncmp(string_text(translator->strings, root->producer),
						   "GNU", 3) != 0;

	if (code->is_uncallable || prototype->is_uncallable ||
	    (may_drop && (arrivals.has_constant || arrivals.located < prototype->part_count)))
		return PASSING_ALTERED;
	return compare_registers(translator, prototype, &arrivals);
}
