/* The type section, in every dialect. */
#include <inttypes.h>

#include "writer/ctf/encoder.h"

static const char *text_of(const struct encoder *encoder, string_id name)
{
	return string_text(encoder->encoding->request->strings, name);
}

/* Not the layout's, which two formats may share. */
static const struct format *format_of(const struct encoder *encoder)
{
	return encoder->encoding->request->settings->target.format;
}

static string_id spelling(const struct encoder *encoder, const struct type *type)
{
	const char *name = text_of(encoder, type->name);

	if (!(type->flags & TYPE_BIT_FIELD))
		return type->name;
	SCOPED char *text = format_of(encoder)->keeps.bit_fields == BIT_FIELD_NARROW
				    ? text_format("%s:%u", name, type->bits)
				    : text_format("%s bitfield", name);

	return string_intern(encoder->encoding->request->strings, text);
}

uint32_t parameter_count(const struct type *function)
{
	return function->count + (function->flags & TYPE_VARIADIC ? 1 : 0);
}

static uint32_t written_count(const struct encoder *encoder, const struct type *type)
{
	const struct encoding *encoding = encoder->encoding;

	if (type->kind == KIND_FUNCTION)
		return parameter_count(type);
	if (type->kind == KIND_ENUM && (encoding->request->settings->cut_enums ||
					format_of(encoder)->dialect.always_cuts_enums))
		return MIN(type->count, encoding->ctf->max_members);
	return kind_has_tag(type->kind) ? type->count : 0;
}

/* What to call an anonymous type in an error. */
static const char *typedef_name(const struct encoder *encoder, const struct type *type)
{
	const struct graph *graph = &encoder->encoding->family->graph;

	EACH (other, &graph->types)
		if (other->kind == KIND_TYPEDEF && graph_type(graph, other->ref) == type)
			return text_of(encoder, other->name);
	return "(anonymous)";
}

static bool check_limits(const struct encoder *encoder, const struct type *type, struct error *err)
{
	const struct ctf_version *ctf = encoder->encoding->ctf;
	const struct losses *losses = encoder->encoding->request->losses;
	const uint32_t count = written_count(encoder, type);
	const char *name = type->name ? text_of(encoder, type->name) : "(anonymous)";
	const bool is_enum = type->kind == KIND_ENUM;

	if (count > ctf->max_members)
		return error_raise(err,
				   ctf->word_size > 2 ? ERROR_INPUT
				   : is_enum	      ? ERROR_TOO_MANY_ENUMERATORS
						      : ERROR_TOO_MANY_MEMBERS,
				   "%s%s has %" PRIu32 " %s, and the %s format holds %" PRIu32,
				   type->kind == KIND_FUNCTION ? "a function type "
							       : type_keyword(type),
				   type->name ? name : typedef_name(encoder, type), count,
				   is_enum			 ? "enumerators"
				   : type->kind == KIND_FUNCTION ? "parameters"
								 : "members",
				   format_of(encoder)->name, ctf->max_members);
	for (uint32_t i = count; is_enum && i < type->count; i++)
		losses_add(losses, LOSS_ENUMERATOR, encoder->dict->unit_name,
			   "enum %s is cut to %" PRIu32 " enumerators, without %s", name, count,
			   text_of(encoder,
				   graph_members(&encoder->encoding->family->graph, type)[i].name));
	if (type->kind == KIND_ARRAY && type->size > UINT32_MAX)
		losses_add(losses, LOSS_TYPE, encoder->dict->unit_name,
			   "an array of %" PRIu64 " elements keeps its size but not its count",
			   type->size);
	return true;
}

bool prepare_types(struct encoder *encoder, struct error *err)
{
	const struct graph *graph = &encoder->encoding->family->graph;
	const struct ctf_version *ctf = encoder->encoding->ctf;
	const struct dict *dict = encoder->dict;

	if (dict->count >= ctf->child_bit)
		return error_raise(err, ERROR_TOO_MANY_TYPES,
				   "%" PRIu32 " types are more than the %" PRIu32
				   " that the %s format holds",
				   dict->count, ctf->child_bit - 1, format_of(encoder)->name);
	for (type_id id = dict->first; id < dict->first + dict->count; id++) {
		const struct type *type = graph_type(graph, id);

		if (!check_limits(encoder, type, err))
			return false;
		string_table_add(encoder->strings, spelling(encoder, type));
		for (uint32_t i = 0; kind_has_tag(type->kind) && i < written_count(encoder, type);
		     i++)
			string_table_add(encoder->strings, graph_members(graph, type)[i].name);
	}
	return true;
}

static void put_long_size(struct encoder *encoder, uint64_t size)
{
	put_word(encoder, ctf_long_size(encoder->encoding->ctf));
	buffer_u32(&encoder->body, (uint32_t)(size >> 32));
	buffer_u32(&encoder->body, (uint32_t)size);
}

static void put_size(struct encoder *encoder, uint64_t size)
{
	if (size >= ctf_long_size(encoder->encoding->ctf))
		put_long_size(encoder, size);
	else
		put_word(encoder, (uint32_t)size);
}

/* Readers believe a size in bytes where there is one, which saves an array too long to count. */
static void put_array(struct encoder *encoder, type_id id)
{
	const struct encoding *encoding = encoder->encoding;
	const struct graph *graph = &encoding->family->graph;
	const struct type *array = graph_type(graph, id);
	const bool is_countable = array->size <= UINT32_MAX;

	put_size(encoder, is_countable && !format_of(encoder)->dialect.sizes_arrays
				  ? 0
				  : gauge_size(encoder->gauge, id));
	put_id(encoder, array->ref);
	put_id(encoder, graph_members(graph, array)->type);
	buffer_u32(&encoder->body, is_countable ? (uint32_t)array->size : 0);
}

void put_parameters(struct encoder *encoder, const struct type *function)
{
	const struct member *parameters =
		graph_members(&encoder->encoding->family->graph, function);

	for (uint32_t i = 0; i < function->count; i++)
		put_id(encoder, parameters[i].type);
	if (function->flags & TYPE_VARIADIC)
		put_word(encoder, 0);
}

static void put_member(struct encoder *encoder, const struct member *member, bool is_long)
{
	const uint32_t high = (uint32_t)(member->value >> 32), low = (uint32_t)member->value;

	put_name(encoder, member->name);
	if (encoder->encoding->ctf->offset_before_type) {
		buffer_u32(&encoder->body, is_long ? high : low);
		put_id(encoder, member->type);
	} else {
		put_id(encoder, member->type);
		if (!is_long) {
			put_word(encoder, low);
			return;
		}
		buffer_align(&encoder->body, 4);
		buffer_u32(&encoder->body, high);
	}
	if (is_long)
		buffer_u32(&encoder->body, low);
}

static void put_type_data(struct encoder *encoder, type_id id, uint32_t count)
{
	const struct ctf_version *ctf = encoder->encoding->ctf;
	const struct type *type = graph_type(&encoder->encoding->family->graph, id);
	const struct member *members = graph_members(&encoder->encoding->family->graph, type);

	switch (type->kind) {
	case KIND_UNKNOWN:
		put_size(encoder, type->size);
		break;
	case KIND_INTEGER:
	case KIND_FLOAT:
		put_size(encoder, type->size);
		buffer_u32(&encoder->body, (uint32_t)type->encoding << 24 |
						   (type->bit_offset & 0xffU) << 16 | type->bits);
		break;
	case KIND_ARRAY:
		put_array(encoder, id);
		break;
	case KIND_FUNCTION:
		put_id(encoder, type->ref);
		put_parameters(encoder, type);
		if (count % 2 && ctf->pads_parameters)
			put_word(encoder, 0);
		break;
	case KIND_STRUCT:
	case KIND_UNION:
		/* libctf 2.40 expects long members only after a long size. */
		if (ctf->is_for_libctf && type->size >= ctf->long_struct_size)
			put_long_size(encoder, type->size);
		else
			put_size(encoder, type->size);
		for (uint32_t i = 0; i < count; i++)
			put_member(encoder, &members[i], type->size >= ctf->long_struct_size);
		break;
	case KIND_ENUM:
		put_size(encoder, type->size);
		for (uint32_t i = 0; i < count; i++) {
			put_name(encoder, members[i].name);
			buffer_u32(&encoder->body, (uint32_t)members[i].value);
		}
		break;
	case KIND_FORWARD:
		put_word(encoder, type->encoding);
		break;
	case KIND_SLICE:
		put_size(encoder, type->size);
		put_id(encoder, type->ref);
		buffer_uint(&encoder->body, type->bit_offset, 2);
		buffer_uint(&encoder->body, type->bits, 2);
		break;
	default:
		put_id(encoder, type->ref);
	}
}

void put_types(struct encoder *encoder)
{
	const struct dict *dict = encoder->dict;
	const struct format *format = format_of(encoder);

	buffer_align(&encoder->body, 4);
	begin_section(encoder, SECTION_TYPES);
	for (type_id id = dict->first; id < dict->first + dict->count; id++) {
		const struct type *type = graph_type(&encoder->encoding->family->graph, id);
		const bool is_root = type->visibility != HIDDEN && type->kind != KIND_SLICE;
		const uint32_t count = written_count(encoder, type);

		put_name(encoder, spelling(encoder, type));
		if (!format->keeps.enum_forwards && type->kind == KIND_FORWARD &&
		    type->encoding == KIND_ENUM) {
			put_info(encoder, KIND_ENUM, is_root, 0);
			put_size(encoder, UNDEFINED_ENUM_SIZE);
		} else {
			put_info(encoder, type->kind, is_root, count);
			put_type_data(encoder, id, count);
		}
	}
}
