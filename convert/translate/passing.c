/*
 * Whether a function's code takes its arguments where its prototype puts them. A BPF program that
 * attaches to it reads those registers, whatever an attribute or the optimiser has done. But the
 * kernel also needs some static functions listed, so doubt alone is no reason to withhold one.
 *
 *	static int f(struct s *unused, int x)	GCC renames it `f.isra.0` if it drops `unused`, and
 *						the location of `x` is then the first register.
 *
 * Clang keeps the name, and leaves other signs:
 *
 *   - Up to version 14, a parameter with no location has been dropped.
 *   - Later it may just be unused, and a function that has lost one is marked DW_CC_nocall.
 *   - But at -O3 a pointer may be replaced by what it points to, with no mark. That happens only to
 *     a function that is called directly and in no other way.
 *
 * With `true_signatures`, an altered function is given the parameters that are seen to arrive, if
 * those fill the argument registers in order.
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

/*
 * Whether anything in a value at that offset is off its alignment, or is a `long double`. Of an
 * array, GCC looks only at the first element. `budget` bounds the search.
 */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than the budget
static bool needs_memory(struct translator *translator, struct entry type, uint64_t offset,
			 int *budget)
{
	bool has_second = false;

	for (; type.tag == DW_TAG_array_type && (*budget)-- > 0;
	     type = underlying(translator, type.type)) {
		const struct entry array = with_parts(translator, &type);

		for (uint32_t i = 0; i < array.part_count; i++)
			has_second |= part_of(translator, array.first_part + i).value > 1;
	}
	if (has_second && !translator->is_from_gcc &&
	    needs_memory(translator, type, offset + type.size, budget))
		return true;
	if (tag_of_parts(type.tag) != DW_TAG_member) {
		const uint64_t size = type.tag == DW_TAG_pointer_type ? translator->pointer_size
				      : type.encoding == DW_ATE_complex_float ? type.size / 2
									      : type.size;

		return (size && offset % size) || (type.encoding == DW_ATE_float && size > 8);
	}
	const struct entry whole = with_parts(translator, &type);

	for (uint32_t i = 0; i < whole.part_count && (*budget)-- > 0; i++) {
		const struct part member = part_of(translator, whole.first_part + i);

		if (!member.bit_size &&
		    needs_memory(translator, underlying(translator, member.type),
				 offset + member.value / 8, budget))
			return true;
	}
	return false;
}

/* x86-64 passes a small struct or union in registers, unless one of its parts rules that out. */
static bool is_small_but_in_memory(struct translator *translator, const struct entry *type)
{
	int budget = 256;

	return translator->machine == EM_X86_64 && tag_of_parts(type->tag) == DW_TAG_member &&
	       type->size <= 16 && needs_memory(translator, *type, 0, &budget);
}

/* Where the code finds the first parameters of its prototype. */
struct arrivals {
	struct arrival of[MAX_REGISTERS + 1];
	bool is_located[MAX_REGISTERS + 1]; /* anywhere in the code */
	uint32_t located;		    /* how many of all its parameters are */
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
		unit_reader_body(translator->reader, code->position, false, translator->err);
	const struct body *body = &translator->reader->body;
	/* Clang's lists start after the call or the padding that a tracer patches. */
	const uint64_t slack = translator->clang_version ? 16 : 0;
	struct arrivals arrivals = {0};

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
		if (position >= COUNT_OF(arrivals.of))
			continue;
		arrivals.is_located[position] = parameter->location.form;
		arrivals.of[position] =
			parameter->is_constant
				? (struct arrival){.how = ARRIVES_CONSTANT}
				: arrival_of(&context, &parameter->location, address, slack);
	}
	return arrivals;
}

static struct entry parameter_type(struct translator *translator, const struct entry *prototype,
				   uint32_t index)
{
	return underlying(translator, part_of(translator, prototype->first_part + index).type);
}

/* A struct that is returned may take the first register. */
static bool has_plain_result(struct translator *translator, const struct entry *prototype)
{
	const struct entry result = underlying(translator, prototype->type);

	return !result.tag || result.tag == DW_TAG_base_type ||
	       takes_one_register(translator, &result);
}

static enum passing compare_registers(struct translator *translator, const struct entry *prototype,
				      const struct arrivals *arrivals)
{
	const struct convention *convention = convention_of(translator->machine);
	bool is_predictable = has_plain_result(translator, prototype);
	uint32_t confirmed = 0;

	for (uint32_t i = 0; i < prototype->part_count; i++) {
		const struct entry type = parameter_type(translator, prototype, i);

		if (is_small_but_in_memory(translator, &type))
			return PASSING_ALTERED;
		is_predictable &= i <= convention->count && takes_one_register(translator, &type);
		if (!is_predictable || arrivals->of[i].count != 1 || arrivals->of[i].piece_size)
			continue;
		if (i < convention->count && *arrivals->of[i].registers == convention->registers[i])
			confirmed++;
		else if (memchr(convention->registers, *arrivals->of[i].registers,
				convention->count))
			return PASSING_ALTERED;
	}
	return confirmed == prototype->part_count ? PASSING_CONFIRMED : PASSING_PRESUMED;
}

static bool may_be_promoted(struct translator *translator, const struct function *function,
			    const struct arrivals *arrivals)
{
	const struct entry *prototype = function->prototype;

	for (uint32_t i = 0; arrivals->located < prototype->part_count && i < prototype->part_count;
	     i++) {
		if (i < COUNT_OF(arrivals->of) && (arrivals->is_located[i] || arrivals->of[i].how))
			continue;
		const struct entry type = parameter_type(translator, prototype, i);

		/* A large struct is passed by pointer too. */
		if (type.tag == DW_TAG_pointer_type ||
		    (tag_of_parts(type.tag) == DW_TAG_member && type.size > 16))
			return unit_reader_calls(translator->reader, function->code);
	}
	return false;
}

static enum passing judge(struct translator *translator, const struct function *function,
			  const struct arrivals *arrivals)
{
	enum { FIRST_TO_MARK = 15 };
	const bool keeps_name = function->is_static && !translator->is_from_gcc;
	const bool marks_changes = translator->clang_version >= FIRST_TO_MARK;

	if (function->code->convention > DW_CC_normal ||
	    function->prototype->convention > DW_CC_normal ||
	    (keeps_name && !marks_changes &&
	     (arrivals->has_constant || arrivals->located < function->prototype->part_count)))
		return PASSING_ALTERED;
	const enum passing passing = compare_registers(translator, function->prototype, arrivals);

	return passing == PASSING_PRESUMED && keeps_name &&
			       may_be_promoted(translator, function, arrivals)
		       ? PASSING_DOUBTED
		       : passing;
}

/* ---- True signatures ---- */

/* Makes a struct parameter `NAME__MEMBER`, for the one member that arrives. */
static bool narrow_to_member(struct translator *translator, struct part *parameter,
			     const struct arrival *arrival)
{
	const struct entry record = underlying(translator, parameter->type);
	const struct entry whole = with_parts(translator, &record);

	for (uint32_t i = 0; record.tag == DW_TAG_structure_type && i < MIN(whole.part_count, 16U);
	     i++) {
		const struct part member = part_of(translator, whole.first_part + i);
		const struct entry type = underlying(translator, member.type);
		const uint64_t size =
			type.tag == DW_TAG_pointer_type ? translator->pointer_size : type.size;

		if (member.value != 8 * (uint64_t)arrival->piece_offset || member.bit_size ||
		    !member.name || size != arrival->piece_size ||
		    !takes_one_register(translator, &type))
			continue;
		SCOPED char *name =
			text_format("%s__%s", translator_text(translator, parameter->name),
				    translator_text(translator, member.name));

		*parameter = (struct part){.type = member.type,
					   .name = string_intern(translator->strings, name)};
		return true;
	}
	return false;
}

/* Whether it arrives in the next registers, which are then used up. */
static bool takes_next(struct translator *translator, struct part *parameter,
		       const struct arrival *arrival, struct bytes *unused)
{
	const struct entry type = underlying(translator, parameter->type);
	const uint64_t size =
		type.tag == DW_TAG_pointer_type ? translator->pointer_size : type.size;
	const bool is_whole = arrival->piece_size
				      ? arrival->piece_size == size
				      : size <= (uint64_t)arrival->count * translator->pointer_size;

	return arrival->count <= unused->size &&
	       memcmp(unused->data, arrival->registers, arrival->count) == 0 &&
	       bytes_slice(*unused, arrival->count, unused->size - arrival->count, unused) &&
	       (is_whole || narrow_to_member(translator, parameter, arrival));
}

/* Gives the prototype the parameters that arrive. False, with it unchanged, if that is unclear. */
static bool restate(struct translator *translator, struct entry *prototype,
		    const struct arrivals *arrivals)
{
	const struct convention *convention = convention_of(translator->machine);
	struct bytes unused = {convention->registers, convention->count};
	struct part kept[COUNT_OF(arrivals->of)];
	uint32_t count = 0;
	/* GCC may have split a pointer or a struct into values that only a later parameter betrays.
	 */
	bool may_hide_values = false;

	if (prototype->part_count > COUNT_OF(kept) || !has_plain_result(translator, prototype))
		return false;
	for (uint32_t i = 0; i < prototype->part_count; i++) {
		const struct arrival *arrival = &arrivals->of[i];
		const struct entry type = parameter_type(translator, prototype, i);

		kept[count] = part_of(translator, prototype->first_part + i);
		if (arrival->how == ARRIVES_OTHERWISE ||
		    (arrival->count && !takes_next(translator, &kept[count++], arrival, &unused)))
			return false;
		may_hide_values = !arrival->count &&
				  (may_hide_values ||
				   (arrival->how == ARRIVES_UNSEEN && translator->is_from_gcc &&
				    (type.tag == DW_TAG_pointer_type ||
				     tag_of_parts(type.tag) == DW_TAG_member)));
	}
	if (may_hide_values)
		return false;
	prototype->first_part = translator->reader->entries.parts.count;
	prototype->part_count = count;
	for (uint32_t i = 0; i < count; i++)
		vec_push(&translator->reader->entries.parts, kept[i]);
	return true;
}

enum passing judge_passing(struct translator *translator, const struct function *function)
{
	struct entry *prototype = function->prototype;
	const struct arrivals arrivals =
		find_arrivals(translator, function->code, function->address, prototype);
	const enum passing passing =
		translator->is_our_own ? PASSING_CONFIRMED : judge(translator, function, &arrivals);

	if (!translator->keeps->true_signatures || passing == PASSING_CONFIRMED)
		return passing;
	const bool is_marked =
		MAX(function->code->convention, prototype->convention) == DW_CC_nocall;

	if (!is_marked && !symbol_names_has_clone(translator->symbols, function->address))
		return passing;
	return restate(translator, prototype, &arrivals) ? PASSING_RESTATED : passing;
}
