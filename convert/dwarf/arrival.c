#include "convert/dwarf/location.h"

static int register_in(struct bytes expression)
{
	const uint8_t *code = expression.data;

	/* "What that register held on entry" is as good. */
	if (expression.size == 4 &&
	    (code[0] == DW_OP_entry_value || code[0] == DW_OP_GNU_entry_value) && code[1] == 1 &&
	    code[3] == DW_OP_stack_value)
		code += 2;
	else if (expression.size != 1)
		return NO_REGISTER;
	return *code >= DW_OP_reg0 && *code <= DW_OP_reg31 ? *code - DW_OP_reg0 : NO_REGISTER;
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

int arrival_register(struct unit_context *context, const struct attribute *location, uint64_t entry)
{
	const struct dwarf_unit *unit = context->unit;
	const struct dwarf_file *file = unit->file;
	const bool is_old = unit->version < 5;

	if (form_is_block(location->form))
		return register_in((struct bytes){location->data, (size_t)location->value});
	/* GNU's split DWARF 4 has lists of a form of its own. */
	if (!location->form || (is_old && file->is_split))
		return NO_REGISTER;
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

	if (!cursor_skip(&in, size) || in.overrun || start != entry)
		return NO_REGISTER;
	return register_in((struct bytes){expression, (size_t)size});
}
