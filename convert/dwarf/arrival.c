#include "convert/dwarf/location.h"

static bool is_register(uint8_t operation)
{
	return operation >= DW_OP_reg0 && operation <= DW_OP_reg31;
}

/* Takes a register's name, if that comes next. "What it held on entry" is as good. */
static bool take_register(struct cursor *in, struct arrival *arrival)
{
	const uint8_t *code = in->at;
	const bool is_on_entry =
		cursor_left(in) >= 4 &&
		(code[0] == DW_OP_entry_value || code[0] == DW_OP_GNU_entry_value) &&
		code[1] == 1 && code[3] == DW_OP_stack_value;

	code += is_on_entry ? 2 : 0;
	if (!cursor_left(in) || !is_register(*code) ||
	    arrival->count == COUNT_OF(arrival->registers))
		return false;
	arrival->registers[arrival->count++] = (uint8_t)(*code - DW_OP_reg0);
	return cursor_skip(in, is_on_entry ? 4 : 1);
}

/* A struct comes in pieces, some of which may be nowhere: `piece 8; reg5; piece 8`. */
static struct arrival arrival_in(struct bytes expression)
{
	struct cursor in = cursor_over(expression, false);
	struct arrival arrival = {ARRIVES_IN_REGISTERS, 0, {0}, 0, 0};
	const uint8_t first = expression.size ? expression.data[0] : 0;

	for (uint64_t offset = 0; cursor_left(&in);) {
		const bool is_in_register = take_register(&in, &arrival);

		if (!offset && !cursor_left(&in))
			break;
		if (cursor_u8(&in) != DW_OP_piece || offset > UINT8_MAX) {
			if (first == DW_OP_GNU_parameter_ref)
				return (struct arrival){0};
			return (struct arrival){
				.how = first == DW_OP_addr || first == DW_OP_addrx ||
						       (first >= DW_OP_const1u &&
							first <= DW_OP_consts) ||
						       (first >= DW_OP_lit0 && first <= DW_OP_lit31)
					       ? ARRIVES_CONSTANT
					       : ARRIVES_OTHERWISE};
		}
		const uint8_t size = (uint8_t)cursor_uleb(&in);

		if (is_in_register) {
			arrival.piece_offset = (uint8_t)offset;
			arrival.piece_size = arrival.count == 1 ? size : 0;
		}
		offset += size;
	}
	return arrival.count ? arrival : (struct arrival){0};
}

static uint64_t read_indexed_address(struct unit_context *context, struct cursor *in)
{
	const struct attribute index = {.form = DW_FORM_addrx, .value = cursor_uleb(in)};
	uint64_t address = 0;

	attribute_address(context, &index, &address);
	return address;
}

/* These two find where a list's first range starts, and return the size of its expression. */

static uint64_t read_old_first(const struct unit_context *context, struct cursor *in,
			       uint64_t *start)
{
	const uint8_t size = context->unit->address_size;
	uint64_t base = context->base_address;

	*start = cursor_uint(in, size);
	if (*start == (size < 8 ? (UINT64_C(1) << 8 * size) - 1 : UINT64_MAX)) {
		base = cursor_uint(in, size);
		*start = cursor_uint(in, size);
	}
	*start += base;
	cursor_skip(in, size);
	return cursor_u16(in);
}

static uint64_t read_first(struct unit_context *context, struct cursor *in, uint64_t *start)
{
	const uint8_t size = context->unit->address_size;
	uint64_t base = context->base_address;
	uint8_t kind = cursor_u8(in);

	if (kind == DW_LLE_base_address || kind == DW_LLE_base_addressx) {
		base = kind == DW_LLE_base_address ? cursor_uint(in, size)
						   : read_indexed_address(context, in);
		kind = cursor_u8(in);
	}
	if (kind == DW_LLE_offset_pair)
		*start = base + cursor_uleb(in);
	else if (kind == DW_LLE_startx_endx || kind == DW_LLE_startx_length)
		*start = read_indexed_address(context, in);
	else if (kind == DW_LLE_start_end || kind == DW_LLE_start_length)
		*start = cursor_uint(in, size);
	else
		return 0;
	if (kind == DW_LLE_start_end)
		cursor_skip(in, size);
	else
		cursor_uleb(in);
	return cursor_uleb(in);
}

struct arrival arrival_of(struct unit_context *context, const struct attribute *location,
			  uint64_t entry, uint64_t slack)
{
	const struct dwarf_unit *unit = context->unit;
	const struct dwarf_file *file = unit->file;
	const bool is_old = unit->version < 5;

	if (form_is_block(location->form))
		return arrival_in((struct bytes){location->data, (size_t)location->value});
	/* GNU's split DWARF 4 has lists of a form of its own. */
	if (!location->form || (is_old && file->is_split))
		return (struct arrival){0};
	struct cursor in = cursor_over(file->sections.bytes[is_old ? DEBUG_LOC : DEBUG_LOCLISTS],
				       file->big_endian);
	uint64_t offset = location->value, start = 0;

	if (location->form == DW_FORM_loclistx)
		offset = context->loclists_base + table_item(context, file, DEBUG_LOCLISTS,
							     context->loclists_base, offset,
							     unit->offset_size);
	cursor_skip(&in, offset);
	const uint64_t size =
		is_old ? read_old_first(context, &in, &start) : read_first(context, &in, &start);
	const uint8_t *expression = in.at;

	if (!cursor_skip(&in, size) || in.overrun || start - entry > slack)
		return (struct arrival){0};
	return arrival_in((struct bytes){expression, (size_t)size});
}
