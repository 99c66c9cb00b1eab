#include "inspect/core/records.h"

static bool states_size(uint8_t kind)
{
	return kind <= KIND_FLOAT || kind == KIND_ARRAY || kind == KIND_SLICE || kind_has_tag(kind);
}

static uint64_t data_size(const struct ctf_version *ctf, const struct type *type, uint64_t count)
{
	const uint64_t word = ctf->word_size;

	switch (type->kind) {
	case KIND_INTEGER:
	case KIND_FLOAT:
		return 4;
	case KIND_ARRAY:
		return 2 * word + 4;
	case KIND_FUNCTION:
		return word * (ctf->pads_parameters ? align_up(count, 2) : count);
	case KIND_STRUCT:
	case KIND_UNION:
		return count * (type->size >= ctf->long_struct_size ? 16 : 4 + 2 * word);
	case KIND_ENUM:
		return count * 8;
	case KIND_SLICE:
		return word + 4;
	default:
		return 0;
	}
}

static bool first_signature_is_root(const struct dict_image *image)
{
	struct cursor in = cursor_over(image->sections[SECTION_FUNCTIONS], image->big_endian);
	uint64_t info = 0;

	while (!info && cursor_left(&in))
		info = cursor_uint(&in, image->ctf->word_size);
	return info & ctf_root_bit(image->ctf);
}

record_kind records_kind(const struct dictionary *dict, uint32_t index)
{
	if (!records_are_btf(dict))
		return graph_type(&dict->graph, index)->kind;
	const enum btf_kind kind = btf_record(dict, dict->id_base + index).kind;

	return kind == BTF_FUNC	     ? RECORD_FUNC
	       : kind == BTF_VAR     ? RECORD_VAR
	       : kind == BTF_DATASEC ? RECORD_DATASEC
				     : btf_kinds[kind].in_model;
}

static struct record_survey survey_btf(const struct dictionary *dict)
{
	struct record_survey survey = {0};

	for (uint32_t index = 1; index <= dict->type_count; index++) {
		const struct btf_record record = btf_record(dict, dict->id_base + index);

		survey.bytes[records_kind(dict, index)] += btf_record_size(&record);
	}
	return survey;
}

static struct record_survey survey_ctf(const struct dictionary *dict)
{
	const struct ctf_version *ctf = dict->image->ctf;
	struct cursor in =
		cursor_over(dict->image->sections[SECTION_TYPES], dict->image->big_endian);
	struct record_survey survey = {.has_freebsd_marks = first_signature_is_root(dict->image)};

	for (type_id id = 1; id <= dict->type_count; id++) {
		const struct type *type = graph_type(&dict->graph, id);
		const size_t before = cursor_left(&in);

		cursor_skip(&in, 4);
		const uint64_t count = cursor_uint(&in, ctf->word_size) & ctf->max_members;

		if (cursor_uint(&in, ctf->word_size) == ctf_long_size(ctf) &&
		    states_size(type->kind))
			cursor_skip(&in, 8);
		cursor_skip(&in, data_size(ctf, type, count));
		survey.bytes[type->kind] += before - cursor_left(&in);
		if (count && type->kind >= KIND_INTEGER && type->kind <= KIND_ARRAY)
			survey.has_freebsd_marks = true;
	}
	return survey;
}

struct record_survey records_survey(const struct dictionary *dict)
{
	return records_are_btf(dict) ? survey_btf(dict) : survey_ctf(dict);
}

const char *linkage_name(const struct btf_record *record)
{
	static const char *const names[] = {"static", "global", "extern"};

	return btf_linkage(record) < COUNT_OF(names) ? names[btf_linkage(record)] : "(unknown)";
}

const char *kind_name(record_kind kind)
{
	static const char *const names[RECORD_KIND_COUNT] = {
		"unknown", "integer", "float",	  "pointer",  "array",	  "function", "struct",
		"union",   "enum",    "forward",  "typedef",  "volatile", "const",    "restrict",
		"slice",   "none",    "type_tag", "decl_tag", "func",	  "var",      "datasec",
	};

	return names[kind];
}

const char *section_name(enum section section)
{
	static const char *const names[SECTION_COUNT] = {
		"labels",	  "objects",   "functions", "object index",
		"function index", "variables", "types",	    "strings",
	};

	return names[section];
}
