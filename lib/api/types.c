/* What a type is, and how it is laid out. */
#include "lib/api/internal.h"

enum ctfkit_kind ctfkit_type_kind(const ctfkit_dict *dict, ctfkit_type type)
{
	static const enum ctfkit_kind kinds[KIND_COUNT] = {
		[KIND_INTEGER] = CTFKIT_INTEGER,   [KIND_FLOAT] = CTFKIT_FLOAT,
		[KIND_POINTER] = CTFKIT_POINTER,   [KIND_ARRAY] = CTFKIT_ARRAY,
		[KIND_FUNCTION] = CTFKIT_FUNCTION, [KIND_STRUCT] = CTFKIT_STRUCT,
		[KIND_UNION] = CTFKIT_UNION,	   [KIND_ENUM] = CTFKIT_ENUM,
		[KIND_FORWARD] = CTFKIT_FORWARD,   [KIND_TYPEDEF] = CTFKIT_TYPEDEF,
		[KIND_VOLATILE] = CTFKIT_VOLATILE, [KIND_CONST] = CTFKIT_CONST,
		[KIND_RESTRICT] = CTFKIT_RESTRICT,
	};
	const struct type *found = dict_type(dict, type);

	if (found->kind == KIND_INTEGER && !found->bits)
		return CTFKIT_VOID;
	return is_undefined_enum(found) ? CTFKIT_FORWARD : kinds[found->kind];
}

unsigned ctfkit_type_traits(const ctfkit_dict *dict, ctfkit_type type)
{
	const struct type *found = dict_type(dict, type);

	switch (ctfkit_type_kind(dict, type)) {
	case CTFKIT_INTEGER:
	case CTFKIT_ENUM:
		if (found->encoding & INTEGER_BOOL) /* which Sun's tools call signed */
			return CTFKIT_BOOL;
		return found->encoding & INTEGER_SIGNED ? CTFKIT_SIGNED : 0;
	case CTFKIT_FLOAT:
		return type_is_complex(found) ? CTFKIT_COMPLEX : 0;
	case CTFKIT_FUNCTION:
		return found->flags & TYPE_VARIADIC ? CTFKIT_VARIADIC : 0;
	default:
		return 0;
	}
}

const char *ctfkit_type_name(const ctfkit_dict *dict, ctfkit_type type)
{
	return string_text(dict_strings(dict), dict_type(dict, type)->name);
}

ctfkit_type ctfkit_type_target(const ctfkit_dict *dict, ctfkit_type type)
{
	return dict_unwrap(dict, dict_type(dict, type)->ref);
}

ctfkit_type ctfkit_type_resolve(const ctfkit_dict *dict, ctfkit_type type)
{
	type = layout_base(&dict->layout, dict_valid(dict, type));
	const struct type *found = dict_type(dict, type);

	return found->kind != KIND_UNKNOWN || found->name || found->size ? type : NO_TYPE;
}

uint64_t ctfkit_type_length(const ctfkit_dict *dict, ctfkit_type type)
{
	return dict_type(dict, type)->kind == KIND_ARRAY ? dict_type(dict, type)->size : 0;
}

uint64_t ctfkit_type_size(const ctfkit_dict *dict, ctfkit_type type)
{
	type = ctfkit_type_resolve(dict, type);
	return ctfkit_type_kind(dict, type) == CTFKIT_FORWARD ? 0
							      : layout_size(&dict->layout, type);
}

size_t ctfkit_member_count(const ctfkit_dict *dict, ctfkit_type type)
{
	const struct type *found = dict_type(dict, type);

	return kind_has_tag(found->kind) || found->kind == KIND_FUNCTION ? found->count : 0;
}

static struct member member_at(const ctfkit_dict *dict, type_id type, size_t index)
{
	return index < ctfkit_member_count(dict, type)
		       ? graph_find_members(dict->layout.graph, dict_type(dict, type))[index]
		       : (struct member){0};
}

const char *ctfkit_member_name(const ctfkit_dict *dict, ctfkit_type type, size_t index)
{
	return string_text(dict_strings(dict), member_at(dict, type, index).name);
}

ctfkit_type ctfkit_member_type(const ctfkit_dict *dict, ctfkit_type type, size_t index)
{
	return dict_unwrap(dict, member_at(dict, type, index).type);
}

static struct field field_at(const ctfkit_dict *dict, type_id type, size_t index)
{
	const struct type *record = dict_type(dict, type);

	return kind_is_record(record->kind) && index < record->count
		       ? layout_field(&dict->layout, record, (uint32_t)index)
		       : (struct field){0};
}

uint64_t ctfkit_member_offset(const ctfkit_dict *dict, ctfkit_type type, size_t index)
{
	return field_at(dict, type, index).offset;
}

unsigned ctfkit_member_bits(const ctfkit_dict *dict, ctfkit_type type, size_t index)
{
	const struct field field = field_at(dict, type, index);

	return field.is_bit_field ? (unsigned)field.bits : 0;
}

uint64_t ctfkit_enumerator_value(const ctfkit_dict *dict, ctfkit_type type, size_t index)
{
	return dict_type(dict, type)->kind == KIND_ENUM ? member_at(dict, type, index).value : 0;
}
