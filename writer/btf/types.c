/* The records of types. */
#include "writer/btf/encoder.h"

/* One record being written. */
struct record {
	const struct btf_encoder *encoder;
	struct btf_blob *blob;
	const struct type *type;
	const struct member *members;
	uint32_t count;
};

bool btf_name_is_valid(const char *name)
{
	size_t length = 0;

	while (btf_allows_in_name(name[length], length == 0))
		length++;
	return !name[length] && length < BTF_MAX_NAME_LENGTH;
}

static uint32_t any_text(const struct record *record, string_id text)
{
	return blob_text(record->blob, record->encoder->request->strings, text);
}

/* C allows `$` and other alphabets, for which the kernel would refuse the whole file. */
static uint32_t identifier(const struct record *record, string_id name)
{
	const struct write_request *request = record->encoder->request;
	const char *text = string_text(request->strings, name);

	if (btf_name_is_valid(text))
		return any_text(record, name);
	SCOPED char *plain = text_format("%.*s", BTF_MAX_NAME_LENGTH - 1, text);

	for (char *at = plain; *at; at++)
		if (!btf_allows_in_name(*at, at == plain))
			*at = '_';
	losses_add(request->losses, LOSS_TYPE, NO_NAME,
		   "BTF does not allow the name '%s', which is written '%s'", text, plain);
	return any_text(record, string_intern(request->strings, plain));
}

bool btf_has_record(const struct type *type)
{
	if (type->kind == KIND_INTEGER)
		return type->size;
	return type->kind != KIND_UNKNOWN && type->kind != KIND_SLICE &&
	       (type->kind != KIND_DECL_TAG || type->encoding == TAG_ON_TYPE);
}

type_id btf_recorded_type(const struct graph *graph, type_id id)
{
	while (graph_type(graph, id)->ref && !btf_has_record(graph_type(graph, id)))
		id = graph_type(graph, id)->ref;
	return id;
}

static btf_id id_of(const struct record *record, type_id id)
{
	return record->encoder->ids[btf_recorded_type(record->encoder->graph, id)];
}

static void put(const struct record *record, uint32_t word)
{
	buffer_u32(&record->blob->records, word);
}

static uint32_t width_of(const struct record *record, const struct member *member)
{
	const struct type *type = graph_type(record->encoder->graph, member->type);

	return type->kind == KIND_SLICE ? type->bits : 0;
}

static void put_struct(const struct record *record)
{
	const struct member *end = record->members + record->count;
	bool has_widths = false;

	for (const struct member *member = record->members; member < end; member++)
		has_widths |= width_of(record, member) != 0;
	blob_record(record->blob, identifier(record, record->type->name),
		    record->type->kind == KIND_STRUCT ? BTF_STRUCT : BTF_UNION, has_widths,
		    record->count, (uint32_t)record->type->size);
	for (const struct member *member = record->members; member < end; member++) {
		put(record, identifier(record, member->name));
		put(record, id_of(record, member->type));
		put(record, width_of(record, member) << BTF_WIDTH_SHIFT | (uint32_t)member->value);
	}
}

static void put_enum(const struct record *record)
{
	const bool is_wide = record->type->size > 4 && record->count &&
			     settings_keeps(record->encoder->request->settings)->wide_enumerators;

	blob_record(record->blob, identifier(record, record->type->name),
		    is_wide ? BTF_ENUM64 : BTF_ENUM, record->count && record->type->encoding,
		    record->count, (uint32_t)record->type->size);
	for (const struct member *member = record->members;
	     member < record->members + record->count; member++) {
		put(record, identifier(record, member->name));
		put(record, (uint32_t)member->value);
		if (is_wide)
			put(record, (uint32_t)(member->value >> 32));
	}
}

/* `...` is a last parameter with neither name nor type. */
static void put_prototype(const struct record *record, const btf_id *substitutes)
{
	const bool is_variadic = record->type->flags & TYPE_VARIADIC;

	blob_record(record->blob, 0, BTF_FUNC_PROTO, false, record->count + is_variadic,
		    substitutes && substitutes[0] ? substitutes[0]
						  : id_of(record, record->type->ref));
	for (uint32_t i = 0; i < record->count; i++) {
		const btf_id substitute =
			substitutes && i + 1 < ARENA_PARTS ? substitutes[i + 1] : 0;

		put(record, identifier(record, record->members[i].name));
		put(record, substitute ? substitute : id_of(record, record->members[i].type));
	}
	for (int word = 0; is_variadic && word < 2; word++)
		put(record, 0);
}

btf_id btf_put_prototype(struct btf_encoder *encoder, type_id id,
			 const btf_id substitutes[ARENA_PARTS])
{
	const struct type *type = graph_type(encoder->graph, id);

	put_prototype(&(struct record){encoder, &encoder->blob, type,
				       graph_members(encoder->graph, type), type->count},
		      substitutes);
	return encoder->blob.last_id;
}

/* An enum that is only declared is an empty one of an int's size. */
static void put_forward(const struct record *record)
{
	const uint8_t tag = record->type->encoding;

	blob_record(record->blob, identifier(record, record->type->name),
		    tag == KIND_ENUM ? BTF_ENUM : BTF_FWD, tag == KIND_UNION, 0,
		    tag == KIND_ENUM ? UNDEFINED_ENUM_SIZE : 0);
}

static void put_other(const struct record *record)
{
	static const uint8_t kinds[KIND_COUNT] = {
		[KIND_POINTER] = BTF_PTR,	[KIND_TYPEDEF] = BTF_TYPEDEF,
		[KIND_VOLATILE] = BTF_VOLATILE, [KIND_CONST] = BTF_CONST,
		[KIND_RESTRICT] = BTF_RESTRICT, [KIND_TYPE_TAG] = BTF_TYPE_TAG,
		[KIND_DECL_TAG] = BTF_DECL_TAG,
	};
	const struct type *type = record->type;

	if (type->kind == KIND_INTEGER || type->kind == KIND_FLOAT)
		blob_record(record->blob, any_text(record, type->name),
			    type->kind == KIND_FLOAT ? BTF_FLOAT : BTF_INT, false, 0,
			    (uint32_t)type->size);
	else if (type->kind == KIND_ARRAY)
		blob_record(record->blob, 0, BTF_ARRAY, false, 0, 0);
	else
		blob_record(record->blob,
			    kind_is_annotation(type->kind) ? any_text(record, record->members->name)
							   : identifier(record, type->name),
			    kinds[type->kind], type->flags & TYPE_ATTRIBUTE, 0,
			    id_of(record, type->ref));
	if (type->kind == KIND_INTEGER) {
		put(record, (uint32_t)type->encoding << 24 | type->bits);
	} else if (type->kind == KIND_ARRAY) {
		put(record, id_of(record, type->ref));
		put(record, id_of(record, record->members->type));
		put(record, (uint32_t)type->size);
	} else if (type->kind == KIND_DECL_TAG) {
		put(record, (uint32_t)record->members->value);
	}
}

void btf_put_type(struct btf_encoder *encoder, struct btf_blob *blob, type_id id, bool is_hollow)
{
	const struct type *type = graph_type(encoder->graph, id);
	const struct record record = {encoder, blob, type, graph_members(encoder->graph, type),
				      is_hollow ? 0 : type->count};

	if (kind_is_record(type->kind))
		put_struct(&record);
	else if (type->kind == KIND_ENUM)
		put_enum(&record);
	else if (type->kind == KIND_FUNCTION)
		put_prototype(&record, NULL);
	else if (type->kind == KIND_FORWARD)
		put_forward(&record);
	else
		put_other(&record);
}
