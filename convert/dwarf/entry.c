#include "convert/dwarf/entry.h"

bool tag_is_type(uint16_t tag)
{
	switch (tag) {
	case DW_TAG_base_type:
	case DW_TAG_pointer_type:
	case DW_TAG_typedef:
	case DW_TAG_const_type:
	case DW_TAG_volatile_type:
	case DW_TAG_restrict_type:
	case DW_TAG_atomic_type:
		return true;
	default:
		return tag != DW_TAG_subprogram && tag_of_parts(tag);
	}
}

bool tag_is_kept(uint16_t tag)
{
	return tag_is_type(tag) || tag == DW_TAG_subprogram || tag == DW_TAG_variable ||
	       tag == DW_TAG_imported_unit;
}

bool entry_wants(uint16_t tag, uint16_t attribute_name, bool reads_bodies)
{
	const bool is_symbol = tag == DW_TAG_subprogram || tag == DW_TAG_variable;

	switch (attribute_name) {
	case DW_AT_name:
		return tag != DW_TAG_formal_parameter || reads_bodies;
	case DW_AT_calling_convention:
		return reads_bodies && tag == DW_TAG_subprogram;
	case DW_AT_type:
		return tag != DW_TAG_subrange_type && tag != DW_TAG_enumeration_type;
	case DW_AT_const_value:
		return tag == DW_TAG_enumerator;
	case DW_AT_encoding:
		return tag == DW_TAG_base_type;
	case DW_AT_endianity:
		return tag == DW_TAG_base_type || tag == DW_TAG_enumeration_type;
	case DW_AT_data_member_location:
	case DW_AT_data_bit_offset:
	case DW_AT_bit_offset:
	case DW_AT_bit_size:
		return tag == DW_TAG_member;
	case DW_AT_upper_bound:
	case DW_AT_count:
		return tag == DW_TAG_subrange_type;
	case DW_AT_abstract_origin:
	case DW_AT_linkage_name:
	case DW_AT_MIPS_linkage_name:
	case DW_AT_external:
	case DW_AT_location:
	case DW_AT_low_pc:
	case DW_AT_entry_pc:
	case DW_AT_ranges:
		return is_symbol;
	case DW_AT_import:
		return tag == DW_TAG_imported_unit;
	case DW_AT_byte_size:
		return !is_symbol;
	case DW_AT_declaration:
	case DW_AT_prototyped:
	case DW_AT_specification:
	case DW_AT_signature:
		return true;
	default:
		return false;
	}
}

static void set_flag(struct entry *entry, enum entry_flag flag, bool is_set)
{
	entry->flags |= is_set ? (uint16_t)flag : 0;
}

/* The fixed-size forms have no sign; GCC and Clang use them only for what is not negative. */
static void set_value(struct entry *entry, const struct attribute *attribute)
{
	if (!form_is_constant(attribute->form)) {
		entry->flags |= ENTRY_NO_VALUE;
		return;
	}
	entry->value = attribute->value;
	set_flag(entry, ENTRY_NEGATIVE,
		 form_is_signed(attribute->form) && (int64_t)attribute->value < 0);
}

/* DWARF 2 states an offset as a program that adds it. */
static void set_member_location(struct entry *entry, const struct attribute *attribute)
{
	if (entry->flags & ENTRY_VALUE_IN_BITS)
		return;
	if (!form_is_block(attribute->form)) {
		set_value(entry, attribute);
		return;
	}
	struct cursor in =
		cursor_over((struct bytes){attribute->data, (size_t)attribute->value}, false);
	const uint8_t operation = cursor_u8(&in);

	entry->value = cursor_uleb(&in);
	const bool adds =
		operation == DW_OP_plus_uconst ||
		(operation == DW_OP_constu && (!cursor_left(&in) || cursor_u8(&in) == DW_OP_plus));

	set_flag(entry, ENTRY_NO_VALUE, !adds || in.overrun || cursor_left(&in));
}

static void set_location(struct entry *entry, const struct attribute *attribute,
			 struct unit_context *context)
{
	if (attribute->name == DW_AT_location) {
		entry->place = (uint8_t)attribute_location(context, attribute, &entry->value);
	} else if (attribute->name == DW_AT_ranges) {
		entry->value = context->range_starts->count;
		attribute_ranges(context, attribute);
		entry->size = context->range_starts->count - entry->value;
		entry->place = entry->size ? PLACE_STATIC : PLACE_UNKNOWN;
		entry->flags |= ENTRY_SCATTERED;
	} else if (!entry->place) {
		entry->place = (uint8_t)attribute_address(context, attribute, &entry->value);
	}
}

static void apply_to_part(struct entry *entry, const struct attribute *attribute)
{
	switch (attribute->name) {
	case DW_AT_data_member_location:
		set_member_location(entry, attribute);
		break;
	case DW_AT_bit_offset:
		entry->bit_offset = attribute->form == DW_FORM_data4
					    ? (uint64_t)(int32_t)attribute->value
					    : attribute->value;
		entry->flags |= ENTRY_OLD_BIT_OFFSET;
		break;
	case DW_AT_bit_size:
		entry->bit_size = (uint16_t)attribute->value;
		set_flag(entry, ENTRY_NO_VALUE,
			 !form_is_constant(attribute->form) || attribute->value > UINT16_MAX);
		break;
	default:
		set_value(entry, attribute);
		set_flag(entry, ENTRY_VALUE_IN_BITS, attribute->name == DW_AT_data_bit_offset);
		set_flag(entry, ENTRY_BOUND, attribute->name == DW_AT_upper_bound);
		set_flag(entry, ENTRY_COUNT, attribute->name == DW_AT_count);
	}
}

void entry_apply(struct entry *entry, const struct attribute *attribute,
		 struct unit_context *context)
{
	switch (attribute->name) {
	case DW_AT_name:
		if (!(entry->flags & ENTRY_LINKAGE_NAME))
			entry->name = attribute_string(context, attribute);
		break;
	case DW_AT_linkage_name:
	case DW_AT_MIPS_linkage_name:
		entry->name = attribute_string(context, attribute);
		entry->flags |= ENTRY_LINKAGE_NAME;
		break;
	case DW_AT_type:
	case DW_AT_import:
		entry->type = attribute_reference(context, attribute);
		break;
	case DW_AT_abstract_origin:
	case DW_AT_specification:
	case DW_AT_signature:
		entry->origin = attribute_reference(context, attribute);
		set_flag(entry, ENTRY_STUB, attribute->name == DW_AT_signature);
		break;
	case DW_AT_byte_size:
		entry->size = form_is_constant(attribute->form) ? attribute->value : 0;
		break;
	case DW_AT_encoding:
		entry->encoding = (uint8_t)attribute->value;
		break;
	case DW_AT_declaration:
		set_flag(entry, ENTRY_DECLARATION, attribute->value);
		break;
	case DW_AT_external:
		set_flag(entry, ENTRY_EXTERNAL, attribute->value);
		break;
	case DW_AT_prototyped:
		set_flag(entry, ENTRY_PROTOTYPED, attribute->value);
		break;
	case DW_AT_calling_convention:
		entry->convention = (uint8_t)MIN(attribute->value, (uint64_t)UINT8_MAX);
		break;
	case DW_AT_endianity:
		set_flag(entry, ENTRY_REVERSED,
			 attribute->value ==
				 (context->unit->file->big_endian ? DW_END_little : DW_END_big));
		break;
	case DW_AT_low_pc:
	case DW_AT_entry_pc:
	case DW_AT_ranges:
	case DW_AT_location:
		set_location(entry, attribute, context);
		break;
	default:
		apply_to_part(entry, attribute);
	}
}

/* An empty array's bound, and an unknown count, may be -1 in an unsigned form. */
static uint64_t element_count(const struct entry *entry, const struct dwarf_unit *unit)
{
	const uint64_t minus_one = unit->address_size == 8 ? UINT64_MAX : UINT32_MAX;

	if ((entry->flags & (ENTRY_NEGATIVE | ENTRY_NO_VALUE)) || entry->value >= minus_one)
		return 0;
	return entry->value + (entry->flags & ENTRY_BOUND ? 1 : 0);
}

struct part entry_as_part(const struct entry *entry, const struct dwarf_unit *unit)
{
	struct part part = {entry->type, entry->value, entry->name, entry->bit_size,
			    entry->flags & (ENTRY_NEGATIVE | ENTRY_NO_VALUE)};

	if (entry->tag == DW_TAG_subrange_type) {
		part.value = element_count(entry, unit);
		part.flags |= entry->flags & (ENTRY_BOUND | ENTRY_COUNT) ? 0 : ENTRY_UNBOUNDED;
	}
	if (entry->tag != DW_TAG_member || (entry->flags & ENTRY_VALUE_IN_BITS))
		return part;
	part.value *= 8;
	if (!(entry->flags & ENTRY_OLD_BIT_OFFSET))
		return part;
	/* That counts from the storage unit's top bit, and is negative if the field sticks out. */
	const uint64_t from_top = entry->bit_offset;

	if (unit->file->big_endian) {
		part.value += from_top;
	} else {
		part.value += entry->size * 8 - from_top - entry->bit_size;
		part.flags |= entry->size ? 0 : ENTRY_OLD_BIT_OFFSET;
	}
	return part;
}
