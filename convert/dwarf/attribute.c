#include "convert/dwarf/attribute.h"

int form_size(uint64_t form, const struct dwarf_unit *unit)
{
	switch (form) {
	case DW_FORM_flag_present:
	case DW_FORM_implicit_const:
		return 0;
	case DW_FORM_data1:
	case DW_FORM_ref1:
	case DW_FORM_flag:
	case DW_FORM_strx1:
	case DW_FORM_addrx1:
		return 1;
	case DW_FORM_data2:
	case DW_FORM_ref2:
	case DW_FORM_strx2:
	case DW_FORM_addrx2:
		return 2;
	case DW_FORM_strx3:
	case DW_FORM_addrx3:
		return 3;
	case DW_FORM_data4:
	case DW_FORM_ref4:
	case DW_FORM_strx4:
	case DW_FORM_addrx4:
	case DW_FORM_ref_sup4:
		return 4;
	case DW_FORM_data8:
	case DW_FORM_ref8:
	case DW_FORM_ref_sig8:
	case DW_FORM_ref_sup8:
		return 8;
	case DW_FORM_data16:
		return 16;
	case DW_FORM_addr:
		return unit->address_size;
	case DW_FORM_ref_addr:
		return unit->version == 2 ? unit->address_size : unit->offset_size;
	case DW_FORM_strp:
	case DW_FORM_line_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_sec_offset:
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_GNU_strp_alt:
		return unit->offset_size;
	case DW_FORM_string:
	case DW_FORM_sdata:
	case DW_FORM_udata:
	case DW_FORM_ref_udata:
	case DW_FORM_strx:
	case DW_FORM_addrx:
	case DW_FORM_loclistx:
	case DW_FORM_rnglistx:
	case DW_FORM_GNU_str_index:
	case DW_FORM_GNU_addr_index:
	case DW_FORM_indirect:
	case FORM_LLVM_ADDRX_OFFSET:
		return VARIABLE_SIZE;
	default:
		return form <= UINT16_MAX && form_is_block((uint16_t)form) ? VARIABLE_SIZE
									   : UNKNOWN_FORM;
	}
}

static void read_block(struct attribute *attribute, struct cursor *in, uint64_t length)
{
	attribute->data = in->at;
	attribute->value = cursor_skip(in, length) ? length : 0;
}

static void read_variable_size(struct attribute *attribute, struct cursor *in)
{
	switch (attribute->form) {
	case DW_FORM_string:
		attribute->data = (const uint8_t *)cursor_string(in);
		break;
	case DW_FORM_sdata:
		attribute->value = cursor_leb128(in, true);
		break;
	case DW_FORM_block1:
		read_block(attribute, in, cursor_u8(in));
		break;
	case DW_FORM_block2:
		read_block(attribute, in, cursor_u16(in));
		break;
	case DW_FORM_block4:
		read_block(attribute, in, cursor_u32(in));
		break;
	case DW_FORM_block:
	case DW_FORM_exprloc:
		read_block(attribute, in, cursor_uleb(in));
		break;
	case FORM_LLVM_ADDRX_OFFSET:
		attribute->value = (uint32_t)cursor_uleb(in);
		attribute->value |= (uint64_t)cursor_u32(in) << 32;
		break;
	default:
		attribute->value = cursor_uleb(in);
	}
}

bool attribute_read(struct attribute *attribute, struct cursor *in, const struct dwarf_unit *unit)
{
	uint64_t form = attribute->form;

	while (form == DW_FORM_indirect)
		form = cursor_uleb(in);
	const int size = form_size(form, unit);

	attribute->form = (uint16_t)form;
	if (size == VARIABLE_SIZE)
		read_variable_size(attribute, in);
	else if (size > 8)
		read_block(attribute, in, (uint64_t)size);
	else if (size > 0)
		attribute->value = cursor_uint(in, (size_t)size);
	else if (form == DW_FORM_flag_present)
		attribute->value = 1;
	return size != UNKNOWN_FORM;
}

uint32_t context_damaged(struct unit_context *context, const char *fault)
{
	if (!context->damage)
		context->damage = fault;
	return 0;
}

static string_id intern_from(struct unit_context *context, struct bytes table, uint64_t offset)
{
	const char *text = bytes_string(table, offset);

	if (!text)
		return context_damaged(context, "a name lies outside its string section");
	return name_tape_intern(context->names, context->strings, text,
				table.size - (size_t)offset);
}

string_id intern_debug_string(struct unit_context *context, const struct dwarf_file *file,
			      uint64_t offset)
{
	const string_id id = intern_from(context, file->sections.bytes[DEBUG_STR], offset);

	if (id)
		atomic_store_explicit(&file->string_ids[offset / STRING_STRIDE],
				      id * STRING_STRIDE + (uint32_t)(offset % STRING_STRIDE),
				      memory_order_release);
	return id;
}

uint64_t table_item(struct unit_context *context, const struct dwarf_file *file,
		    enum debug_section section, uint64_t base, uint64_t index, uint8_t size)
{
	struct cursor in = cursor_over(file->sections.bytes[section], file->big_endian);

	cursor_skip(&in, base);
	cursor_skip(&in, index <= UINT32_MAX ? index * size : UINT64_MAX);
	const uint64_t item = cursor_uint(&in, size);

	return in.overrun ? context_damaged(context, "an index lies outside its table") : item;
}

static uint64_t indexed_string(struct unit_context *context, uint64_t index)
{
	const struct dwarf_file *file = context->unit->file;
	const uint64_t offset =
		table_item(context, file, DEBUG_STR_OFFSETS, context->str_offsets_base, index,
			   context->unit->offset_size);

	/* GNU dwp takes a 64-bit offset for two of 32 bits, and so spoils the upper half. */
	return file->sections.bytes[DEBUG_CU_INDEX].size ? (uint32_t)offset : offset;
}

string_id attribute_string(struct unit_context *context, const struct attribute *attribute)
{
	const struct dwarf_file *file = context->unit->file;

	switch (attribute->form) {
	case DW_FORM_string:
		return string_intern(context->strings, (const char *)attribute->data);
	case DW_FORM_strp:
		return debug_string(context, file, attribute->value);
	case DW_FORM_line_strp:
		return intern_from(context, file->sections.bytes[DEBUG_LINE_STR], attribute->value);
	case DW_FORM_strp_sup:
	case DW_FORM_GNU_strp_alt:
		return file->supplement
			       ? debug_string(context, file->supplement, attribute->value)
			       : context_damaged(
					 context,
					 "it refers to a supplementary file, but names none");
	case DW_FORM_strx:
	case DW_FORM_strx1:
	case DW_FORM_strx2:
	case DW_FORM_strx3:
	case DW_FORM_strx4:
	case DW_FORM_GNU_str_index:
		return debug_string(context, file, indexed_string(context, attribute->value));
	default:
		return context_damaged(context, "a name is not a string");
	}
}

static entry_ref refer_into(struct unit_context *context, struct bytes bytes, uint64_t offset)
{
	return offset < bytes.size ? (entry_ref)bytes.data + (size_t)offset
				   : context_damaged(context, "a reference is out of bounds");
}

entry_ref attribute_reference(struct unit_context *context, const struct attribute *attribute)
{
	const struct dwarf_unit *unit = context->unit;
	const struct dwarf_file *file = unit->file;

	switch (attribute->form) {
	case DW_FORM_ref1:
	case DW_FORM_ref2:
	case DW_FORM_ref4:
	case DW_FORM_ref8:
	case DW_FORM_ref_udata:
		return refer_into(context,
				  (struct bytes){unit->start, (size_t)(unit->end - unit->start)},
				  attribute->value);
	case DW_FORM_ref_addr:
		return refer_into(context, file->sections.bytes[DEBUG_INFO], attribute->value);
	case DW_FORM_ref_sup4:
	case DW_FORM_ref_sup8:
	case DW_FORM_GNU_ref_alt:
		if (!file->supplement)
			return context_damaged(context,
					       "it refers to a supplementary file, but names none");
		return refer_into(context, file->supplement->sections.bytes[DEBUG_INFO],
				  attribute->value);
	case DW_FORM_ref_sig8: {
		const uint32_t found = map_get(&file->type_units, attribute->value);

		if (!found)
			return context_damaged(context, "a type unit that it refers to is missing");
		unit = &file->units.items[found - 1];
		return (entry_ref)unit->start + (size_t)unit->type_offset;
	}
	default:
		return context_damaged(context, "a reference has a form that is not one");
	}
}
