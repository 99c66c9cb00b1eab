/* One dictionary: its header, its labels, and its sections in order. */
#include <inttypes.h>

#include "writer/ctf/encoder.h"
#include "writer/deflate.h"

enum { WORTH_COMPRESSING = 1024 };

struct header_names {
	string_id parent_label, parent_name, unit_name, label;
};

static struct header_names name_header(const struct encoder *encoder)
{
	const struct encoding *encoding = encoder->encoding;
	const struct write_request *request = encoding->request;
	const char *label = request->settings->label;
	struct header_names names = {0};

	if (!label)
		label = request->settings->target.format->dialect.default_label;
	if (label)
		names.label = string_intern(request->strings, label);
	if (encoding->ctf->has_indexes)
		names.unit_name = encoder->dict->unit_name;
	if (request->settings->base_use == BASE_PARENT) {
		names.parent_name = request->base_name;
		names.parent_label = request->base_label;
	} else if (encoder_is_child(encoder)) {
		names.parent_name = encoding->family->dicts.items[0].name;
		names.parent_label = names.label;
	}
	return names;
}

static bool prepare(struct encoder *encoder, const struct header_names *names, struct error *err)
{
	const struct write_request *request = encoder->encoding->request;
	struct string_table *table = encoder->strings;

	string_table_reset(table, request->strings);
	string_table_add(table, names->parent_label);
	string_table_add(table, names->parent_name);
	string_table_add(table, names->unit_name);
	string_table_add(table, names->label);
	for (uint32_t i = 0; request->base_labels && i < request->base_labels->count; i++)
		string_table_add(table, request->base_labels->items[i].name);
	const uint32_t pinned_count = table->names.count;

	if (!prepare_types(encoder, err))
		return false;
	if (encoder->encoding->ctf->has_indexes)
		prepare_gnu_symbols(encoder);
	else if (!prepare_sun_symbols(encoder, err))
		return false;
	string_table_sort(table, &encoder->encoding->external_strings, pinned_count);
	if (request->base_fingerprint)
		writer_put_fingerprint(&table->text, request->base_fingerprint);
	return true;
}

static void put_labels(struct encoder *encoder, string_id label)
{
	const struct write_request *request = encoder->encoding->request;
	const struct dict *dict = encoder->dict;

	begin_section(encoder, SECTION_LABELS);
	for (uint32_t i = 0; request->base_labels && i < request->base_labels->count; i++) {
		put_name(encoder, request->base_labels->items[i].name);
		buffer_u32(&encoder->body, request->base_labels->items[i].type);
	}
	if (label) {
		put_name(encoder, label);
		buffer_u32(&encoder->body,
			   dict->count ? encoder_id(encoder, dict->first + dict->count - 1) : 0);
	}
}

static void put_header(const struct encoder *encoder, const struct header_names *names,
		       bool is_compressed, struct buffer *out)
{
	const struct ctf_version *ctf = encoder->encoding->ctf;
	uint32_t flags = is_compressed ? FLAG_COMPRESSED : 0;

	if (ctf->has_indexes)
		flags |= FLAG_FUNCTION_IDS | FLAG_SORTED_INDEX |
			 (encoder->encoding->is_dynamic ? FLAG_DYNAMIC : 0);
	buffer_uint(out, ctf->magic, 2);
	buffer_uint(out, ctf->version, 1);
	buffer_uint(out, flags, 1);
	buffer_u32(out, string_table_reference(encoder->strings, names->parent_label));
	buffer_u32(out, string_table_reference(encoder->strings, names->parent_name));
	if (ctf->has_indexes)
		buffer_u32(out, string_table_reference(encoder->strings, names->unit_name));
	for (enum section section = 0; section < SECTION_COUNT; section++)
		if (ctf_has_section(ctf, section))
			buffer_u32(out, encoder->offsets[section]);
	buffer_u32(out, (uint32_t)encoder->strings->text.size);
}

bool encode_dict(const struct encoding *encoding, const struct dict *dict, struct scratch *scratch,
		 struct team team, struct buffer *out, struct error *err)
{
	const struct settings *settings = encoding->request->settings;
	struct string_table *strings = &scratch->strings;
	struct encoder encoder = {.encoding = encoding,
				  .dict = dict,
				  .strings = strings,
				  .gauge = &scratch->gauge,
				  .body.big_endian = settings->target.big_endian};
	const struct header_names names = name_header(&encoder);
	SCOPED struct buffer packed = {0};

	if (!prepare(&encoder, &names, err))
		return false;
	put_labels(&encoder, names.label);
	if (encoding->ctf->has_indexes)
		put_gnu_symbols(&encoder);
	else
		put_sun_symbols(&encoder);
	put_types(&encoder);
	begin_section(&encoder, SECTION_STRINGS);
	if (encoder.body.size + strings->text.size > INT32_MAX) {
		buffer_free(&encoder.body);
		return error_set(err, "a dictionary would be larger than 2 GiB");
	}
	buffer_append(&encoder.body, strings->text.data, strings->text.size);
	if (!settings->no_compress && encoder.body.size >= WORTH_COMPRESSING)
		deflate_in_parallel(buffer_bytes(&encoder.body), team, &packed);
	const bool is_compressed = packed.size && packed.size < encoder.body.size;
	const struct buffer *body = is_compressed ? &packed : &encoder.body;

	out->big_endian = settings->target.big_endian;
	put_header(&encoder, &names, is_compressed, out);
	buffer_append(out, body->data, body->size);
	buffer_free(&encoder.body);
	return true;
}
