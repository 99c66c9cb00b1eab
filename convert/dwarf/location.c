#include "convert/dwarf/location.h"

static uint64_t indexed_address(struct unit_context *context, uint64_t index)
{
	return table_item(context, context->address_file, DEBUG_ADDR, context->addr_base, index,
			  context->unit->address_size);
}

/* ---- Expressions ---- */

/* False if the operation is not one that pushes a number. */
static bool read_operand(struct unit_context *context, uint8_t operation, struct cursor *in,
			 uint64_t *value)
{
	if (operation == DW_OP_addr) {
		*value = cursor_uint(in, context->unit->address_size);
	} else if (operation == DW_OP_addrx || operation == DW_OP_GNU_addr_index ||
		   operation == DW_OP_constx || operation == DW_OP_GNU_const_index) {
		*value = indexed_address(context, cursor_uleb(in));
	} else if (operation == DW_OP_constu || operation == DW_OP_consts) {
		*value = cursor_leb128(in, operation == DW_OP_consts);
	} else if (operation >= DW_OP_const1u && operation <= DW_OP_const8s) {
		/* These go by size, each unsigned and then signed. */
		const unsigned size = 1U << (operation - DW_OP_const1u) / 2;
		const uint64_t sign = (uint64_t)((operation - DW_OP_const1u) % 2) << (8 * size - 1);

		*value = (cursor_uint(in, size) ^ sign) - sign;
	} else if (operation >= DW_OP_lit0 && operation <= DW_OP_lit31) {
		*value = (uint64_t)operation - DW_OP_lit0;
	} else {
		return false;
	}
	return true;
}

/* A constant, or a global that lives in a register, as Linux's stack pointer does. */
static bool is_without_storage(uint8_t operation)
{
	return operation == DW_OP_stack_value || operation == DW_OP_implicit_value ||
	       operation == DW_OP_regx || (operation >= DW_OP_reg0 && operation <= DW_OP_reg31);
}

/*
 * Clang keeps a static that has only two values in one byte, and says how to scale that. If they
 * are 0 and 1, the byte is the value, as for any `bool`.
 */
static bool is_plain_byte(struct cursor rest)
{
	enum { ONE = DW_OP_lit0 + 1, TIMES = 0x1e };
	static const uint8_t unscaled[] = {1,	       ONE,	   TIMES,
					   DW_OP_lit0, DW_OP_plus, DW_OP_stack_value};

	return cursor_left(&rest) == sizeof unscaled &&
	       memcmp(rest.at, unscaled, sizeof unscaled) == 0;
}

/* Only sums of constants lead to static storage, so two places on the stack are enough. */
static enum place evaluate(struct unit_context *context, const struct attribute *attribute,
			   uint64_t *address)
{
	struct cursor in = cursor_over((struct bytes){attribute->data, (size_t)attribute->value},
				       context->unit->file->big_endian);
	enum place place = PLACE_STATIC;
	uint64_t stack[2];
	uint32_t depth = 0;

	if (!cursor_left(&in))
		return PLACE_NONE;
	while (cursor_left(&in)) {
		const uint8_t operation = cursor_u8(&in);

		if (depth < COUNT_OF(stack) && read_operand(context, operation, &in, &stack[depth]))
			depth++;
		else if (depth == 2 && (operation == DW_OP_plus || operation == DW_OP_minus))
			stack[0] += operation == DW_OP_plus ? stack[--depth] : 0 - stack[--depth];
		else if (depth && operation == DW_OP_plus_uconst)
			stack[depth - 1] += cursor_uleb(&in);
		else if (depth && (operation == DW_OP_form_tls_address ||
				   operation == DW_OP_GNU_push_tls_address))
			place = PLACE_THREAD;
		else if (operation == DW_OP_deref_size && is_plain_byte(in))
			break;
		else if (is_without_storage(operation))
			return PLACE_NONE;
		else if (operation == DW_OP_piece || operation == DW_OP_bit_piece ||
			 operation == DW_OP_deref_size || operation == DW_OP_deref)
			return PLACE_REMADE;
		else
			return PLACE_UNKNOWN;
	}
	if (depth != 1 || in.overrun)
		return PLACE_UNKNOWN;
	*address = stack[0];
	return place;
}

enum place attribute_location(struct unit_context *context, const struct attribute *attribute,
			      uint64_t *address)
{
	return form_is_block(attribute->form) ? evaluate(context, attribute, address)
					      : PLACE_UNKNOWN;
}

enum place attribute_address(struct unit_context *context, const struct attribute *attribute,
			     uint64_t *address)
{
	if (form_is_block(attribute->form))
		return evaluate(context, attribute, address);
	if (form_is_constant(attribute->form))
		return PLACE_UNKNOWN;
	if (attribute->form == DW_FORM_addr)
		*address = attribute->value;
	else if (attribute->form == FORM_LLVM_ADDRX_OFFSET)
		*address = indexed_address(context, (uint32_t)attribute->value) +
			   (attribute->value >> 32);
	else
		*address = indexed_address(context, attribute->value);
	return PLACE_STATIC;
}

/* ---- Ranges ---- */

/* Bounds the work that one entry can ask for. Compilers list the entry's range first or second. */
enum { MAX_RANGES = 64 };

static void read_old_ranges(const struct unit_context *context, uint64_t offset)
{
	const struct dwarf_file *file = context->address_file;
	const uint8_t size = context->unit->address_size;
	struct cursor in = cursor_over(file->sections.bytes[DEBUG_RANGES], file->big_endian);
	const uint64_t selects_base = size < 8 ? ((uint64_t)1 << 8 * size) - 1 : UINT64_MAX;
	uint64_t base = context->base_address;

	cursor_skip(&in, offset + (context->unit->file->is_split ? context->ranges_base : 0));
	for (int i = 0; i < MAX_RANGES; i++) {
		const uint64_t start = cursor_uint(&in, size), end = cursor_uint(&in, size);

		if (!start && !end)
			return;
		if (start == selects_base)
			base = end;
		else /* linkers leave an empty range at 1 for what they discard */
			vec_push(context->range_starts, start == 1 && end == 1 ? 0 : base + start);
	}
}

static void read_range_list(struct unit_context *context, uint64_t offset)
{
	const struct dwarf_unit *unit = context->unit;
	struct cursor in =
		cursor_over(unit->file->sections.bytes[DEBUG_RNGLISTS], unit->file->big_endian);
	uint64_t base = context->base_address;

	cursor_skip(&in, offset);
	for (int i = 0; i < MAX_RANGES; i++) {
		const uint8_t kind = cursor_u8(&in);
		uint64_t start;

		if (kind == DW_RLE_end_of_list || kind > DW_RLE_start_length)
			return;
		if (kind == DW_RLE_offset_pair)
			start = base + cursor_uleb(&in);
		else if (kind < DW_RLE_offset_pair)
			start = indexed_address(context, cursor_uleb(&in));
		else
			start = cursor_uint(&in, unit->address_size);
		if (kind == DW_RLE_base_address || kind == DW_RLE_base_addressx) {
			base = start;
			continue;
		}
		if (kind == DW_RLE_start_end)
			cursor_skip(&in, unit->address_size);
		else
			cursor_uleb(&in);
		if (!in.overrun)
			vec_push(context->range_starts, start);
	}
}

void attribute_ranges(struct unit_context *context, const struct attribute *attribute)
{
	const struct dwarf_unit *unit = context->unit;

	if (unit->version < 5)
		read_old_ranges(context, attribute->value);
	else if (attribute->form != DW_FORM_rnglistx)
		read_range_list(context, attribute->value);
	else
		read_range_list(context, context->ranges_base +
						 table_item(context, unit->file, DEBUG_RNGLISTS,
							    context->ranges_base, attribute->value,
							    unit->offset_size));
}
