/* What a type is, and how it is laid out. The dictionary has no cycle for these walks to meet. */
#include "lib/api/dict.h"
#include "reader/import.h"

static bool is_alias(uint8_t kind)
{
	return kind == KIND_TYPEDEF || kind_is_qualifier(kind) || kind_is_wrapper(kind);
}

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
		return found->encoding >= FLOAT_COMPLEX &&
				       found->encoding <= FLOAT_LONG_DOUBLE_COMPLEX
			       ? CTFKIT_COMPLEX
			       : 0;
	case CTFKIT_FUNCTION:
		return found->flags & TYPE_VARIADIC ? CTFKIT_VARIADIC : 0;
	default:
		return 0;
	}
}

const char *ctfkit_type_name(const ctfkit_dict *dict, ctfkit_type type)
{
	return dict_text(dict, type, dict_type(dict, type)->name);
}

ctfkit_type ctfkit_type_target(const ctfkit_dict *dict, ctfkit_type type)
{
	return dict_unwrap(dict, dict_type(dict, type)->ref);
}

ctfkit_type ctfkit_type_resolve(const ctfkit_dict *dict, ctfkit_type type)
{
	const struct type *found = dict_type(dict, type);

	for (; is_alias(found->kind); found = dict_type(dict, type))
		type = found->ref;
	return found->kind != KIND_UNKNOWN || found->name || found->size ? type : NO_TYPE;
}

uint64_t ctfkit_type_length(const ctfkit_dict *dict, ctfkit_type type)
{
	return dict_type(dict, type)->kind == KIND_ARRAY ? dict_type(dict, type)->size : 0;
}

uint64_t ctfkit_type_size(const ctfkit_dict *dict, ctfkit_type type)
{
	for (uint64_t size = 1;; type = dict_type(dict, type)->ref) {
		type = ctfkit_type_resolve(dict, type);
		const enum ctfkit_kind kind = ctfkit_type_kind(dict, type);
		const uint64_t factor =
			kind == CTFKIT_POINTER ? dict->pointer_size : dict_type(dict, type)->size;

		if (kind == CTFKIT_FORWARD || kind == CTFKIT_VOID ||
		    __builtin_mul_overflow(size, factor, &size))
			return 0;
		if (kind != CTFKIT_ARRAY)
			return size;
	}
}

size_t ctfkit_member_count(const ctfkit_dict *dict, ctfkit_type type)
{
	const struct type *found = dict_type(dict, type);

	return kind_has_tag(found->kind) || found->kind == KIND_FUNCTION ? found->count : 0;
}

static struct member member_at(const ctfkit_dict *dict, type_id type, size_t index)
{
	return index < ctfkit_member_count(dict, type) ? dict_member(dict, type, (uint32_t)index)
						       : (struct member){0};
}

const char *ctfkit_member_name(const ctfkit_dict *dict, ctfkit_type type, size_t index)
{
	return dict_text(dict, type, member_at(dict, type, index).name);
}

ctfkit_type ctfkit_member_type(const ctfkit_dict *dict, ctfkit_type type, size_t index)
{
	return dict_unwrap(dict, member_at(dict, type, index).type);
}

/* The slice or the narrow integer that makes a member a bit-field, or NULL. */
static const struct type *bit_field_of(const ctfkit_dict *dict, type_id record, size_t index)
{
	const struct type *type = dict_type(dict, member_at(dict, record, index).type);

	if (!kind_is_record(dict_type(dict, record)->kind))
		return NULL;
	while (is_alias(type->kind) && type->kind != KIND_SLICE)
		type = dict_type(dict, type->ref);
	const bool is_narrow = type->kind == KIND_INTEGER &&
			       ((type->flags & TYPE_BIT_FIELD) || type->bits / 8U < type->size);

	return type->kind == KIND_SLICE || is_narrow ? type : NULL;
}

uint64_t ctfkit_member_offset(const ctfkit_dict *dict, ctfkit_type type, size_t index)
{
	const struct type *field = bit_field_of(dict, type, index);

	if (!kind_is_record(dict_type(dict, type)->kind))
		return 0;
	return member_at(dict, type, index).value + (field ? field->bit_offset : 0);
}

unsigned ctfkit_member_bits(const ctfkit_dict *dict, ctfkit_type type, size_t index)
{
	const struct type *field = bit_field_of(dict, type, index);

	return field ? field->bits : 0;
}

uint64_t ctfkit_enumerator_value(const ctfkit_dict *dict, ctfkit_type type, size_t index)
{
	return dict_type(dict, type)->kind == KIND_ENUM ? member_at(dict, type, index).value : 0;
}
