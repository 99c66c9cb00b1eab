/* The container: a header, records and strings. */
#include <inttypes.h>

#include "writer/btf/encoder.h"

void blob_begin(struct btf_blob *blob, bool big_endian)
{
	*blob = (struct btf_blob){.records.big_endian = big_endian};
	buffer_uint(&blob->text, 0, 1); /* offset 0 is no name */
}

void blob_follow(struct btf_blob *blob, btf_id base_count, struct bytes base_text)
{
	blob->last_id = base_count;
	blob->base_text = base_text;
	blob->text.size = 0;
}

void blob_share(struct btf_blob *blob, table_strings shared, uint32_t sought_count)
{
	vec_extend(&blob->offsets, sought_count);
	EACH (string, &shared)
		blob->offsets.items[string->id] = string->offset;
}

uint32_t blob_text(struct btf_blob *blob, const struct strings *strings, string_id text)
{
	/* Few modules need a string that was not yet sought in the base, and that is done once. */
	if (text >= blob->offsets.count) {
		SCOPED table_strings shared = blob->base_text.size && !blob->has_searched
						      ? strings_find_all(strings, blob->base_text)
						      : (table_strings){0};

		blob->has_searched = true;
		blob_share(blob, shared, strings_count(strings));
	}
	if (text && !blob->offsets.items[text]) {
		blob->offsets.items[text] = (uint32_t)(blob->base_text.size + blob->text.size);
		buffer_append(&blob->text, string_text(strings, text),
			      string_length(strings, text) + 1);
	}
	return blob->offsets.items[text];
}

btf_id blob_record(struct btf_blob *blob, uint32_t name, enum btf_kind kind, bool flag,
		   uint32_t count, uint32_t size_or_type)
{
	buffer_u32(&blob->records, name);
	buffer_u32(&blob->records,
		   (uint32_t)flag << BTF_FLAG_SHIFT | (uint32_t)kind << BTF_KIND_SHIFT | count);
	buffer_u32(&blob->records, size_or_type);
	return ++blob->last_id;
}

static bool check_limits(const struct btf_blob *blob, struct error *err)
{
	if (blob->last_id > BTF_MAX_ID)
		return error_set(err, "%" PRIu32 " records are more than the %d that BTF holds",
				 blob->last_id, BTF_MAX_ID);
	return blob->base_text.size + blob->text.size <= BTF_MAX_NAME_AT + 1 ||
	       error_set(err, "the names take more than BTF's 16 MiB");
}

bool blob_finish(struct btf_blob *blob, bool has_layout, struct buffer *out, struct error *err)
{
	const bool ok = check_limits(blob, err);
	uint8_t rows[BTF_KIND_COUNT][BTF_LAYOUT_ROW_SIZE] = {0};

	for (enum btf_kind kind = 0; kind < BTF_KIND_COUNT; kind++) {
		rows[kind][0] = (uint8_t)(4 * btf_kinds[kind].words);
		rows[kind][1] = (uint8_t)(4 * btf_kinds[kind].words_per_entry);
	}
	out->big_endian = blob->records.big_endian;
	btf_put_file(out,
		     &(struct btf_sections){buffer_bytes(&blob->records),
					    {*rows, has_layout ? sizeof rows : 0},
					    buffer_bytes(&blob->text)},
		     1);
	buffer_free(&blob->records);
	buffer_free(&blob->text);
	vec_free(&blob->offsets);
	return ok;
}
