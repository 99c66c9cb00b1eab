/* BTF's header, and its records just as `bpftool btf dump` prints them. */
#include <inttypes.h>

#include "common/base/text.h"
#include "inspect/core/records.h"
#include "inspect/listing/listing.h"

void native_print_btf_header(const struct listing *listing)
{
	const struct dictionary *dict = listing->dict->read;
	const struct dict_image *image = dict->image;

	fprintf(listing->out,
		"  magic    = 0x%04x\n  version  = %u\n  flags    = 0x%02x\n  hdr_len  = %u\n"
		"  type_off = %u\n  type_len = %zu\n  str_off  = %u\n  str_len  = %zu\n",
		BTF_MAGIC_NUMBER, image->version, image->flags, image->header_size,
		image->offsets[SECTION_TYPES], image->sections[SECTION_TYPES].size,
		image->offsets[SECTION_STRINGS], image->sections[SECTION_STRINGS].size);
	if (image->header_size >= BTF_LONG_HEADER_SIZE)
		fprintf(listing->out, "  layout_off = %u\n  layout_len = %zu\n",
			image->layout_offset, image->layout_table.size);
	if (dict->is_child)
		fprintf(listing->out, "  split from %u types and %zu bytes of strings\n",
			dict->id_base, btf_first_string(dict));
}

static const char *name_at(const struct listing *listing, uint32_t offset)
{
	const char *text = btf_string(listing->dict->read, offset);

	return !offset ? "(anon)" : text ? text_escape(listing->types->strings, text) : "(invalid)";
}

static void print_integer(const struct listing *listing, const struct btf_record *record)
{
	static const char *const encodings[] = {"(none)", "SIGNED", "CHAR", "UNKN", "BOOL"};
	const struct btf_integer integer = btf_integer(record);

	fprintf(listing->out, " size=%u bits_offset=%u nr_bits=%u encoding=%s", record->word,
		integer.offset, integer.bits,
		integer.encoding < COUNT_OF(encodings) ? encodings[integer.encoding] : "UNKN");
}

static void print_details(const struct listing *listing, const struct btf_record *record)
{
	FILE *out = listing->out;

	switch (record->kind) {
	case BTF_INT:
		print_integer(listing, record);
		break;
	case BTF_ARRAY:
		fprintf(out, " type_id=%u index_type_id=%u nr_elems=%u", btf_data(record, 0),
			btf_data(record, 1), btf_data(record, 2));
		break;
	case BTF_ENUM:
	case BTF_ENUM64:
		fprintf(out, " encoding=%s size=%u", record->flag ? "SIGNED" : "UNSIGNED",
			record->word);
		break;
	case BTF_FWD:
		fprintf(out, " fwd_kind=%s", record->flag ? "union" : "struct");
		break;
	case BTF_FUNC:
	case BTF_VAR:
		fprintf(out, " type_id=%u%s linkage=%s", record->word,
			record->kind == BTF_VAR ? "," : "", linkage_name(record));
		break;
	case BTF_FUNC_PROTO:
		fprintf(out, " ret_type_id=%u", record->word);
		break;
	case BTF_DECL_TAG:
		fprintf(out, " type_id=%u component_idx=%d", record->word,
			(int32_t)btf_data(record, 0));
		break;
	case BTF_NEWER:
		fprintf(out, " kind=%u vlen=%u", btf_kind_number(record->info), record->count);
		break;
	default:
		fprintf(out, " %s=%u", btf_kinds[record->kind].has_target ? "type_id" : "size",
			record->word);
	}
	if (btf_kinds[record->kind].words_per_entry)
		fprintf(out, " vlen=%u", record->count);
}

static void print_entry(const struct listing *listing, const struct btf_record *record,
			struct btf_entry entry)
{
	FILE *out = listing->out;
	const char *name = name_at(listing, entry.name);

	if (record->kind == BTF_DATASEC) {
		const struct btf_record variable = btf_record(listing->dict->read, entry.type);

		fprintf(out, "type_id=%u offset=%" PRIu64 " size=%u (%s '%s')", entry.type,
			entry.value, entry.size, btf_kinds[variable.kind].name,
			name_at(listing, variable.name));
	} else if (btf_kinds[record->kind].in_model == KIND_ENUM) {
		fprintf(out, "'%s' val=%s%s", name,
			text_of_number(entry.value, record->flag).digits,
			record->kind == BTF_ENUM ? ""
			: record->flag		 ? "LL"
						 : "ULL");
	} else {
		fprintf(out, "'%s' type_id=%u", name, entry.type);
		if (record->kind != BTF_FUNC_PROTO)
			fprintf(out, " bits_offset=%" PRIu64, entry.value);
		if (entry.size)
			fprintf(out, " bitfield_size=%u", entry.size);
	}
}

void native_print_btf_types(const struct listing *listing)
{
	const struct dictionary *dict = listing->dict->read;

	for (uint32_t index = 1; index <= dict->type_count; index++) {
		const struct btf_record record = btf_record(dict, dict->id_base + index);

		fprintf(listing->out, "[%u] %s '%s'", record.id, btf_kinds[record.kind].name,
			name_at(listing, record.name));
		print_details(listing, &record);
		for (uint32_t i = 0; i < btf_entry_count(&record); i++) {
			fputs("\n\t", listing->out);
			print_entry(listing, &record, btf_entry(&record, i));
		}
		fputc('\n', listing->out);
	}
}
