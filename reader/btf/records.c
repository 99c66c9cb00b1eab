#include "reader/btf/records.h"

const struct btf_kind_facts btf_kinds[BTF_KIND_COUNT] = {
	{"UNKNOWN", 0, 0, KIND_INTEGER, false},
	[BTF_INT] = {"INT", 1, 0, KIND_INTEGER, false},
	[BTF_PTR] = {"PTR", 0, 0, KIND_POINTER, true},
	[BTF_ARRAY] = {"ARRAY", 3, 0, KIND_ARRAY, false},
	[BTF_STRUCT] = {"STRUCT", 0, 3, KIND_STRUCT, false},
	[BTF_UNION] = {"UNION", 0, 3, KIND_UNION, false},
	[BTF_ENUM] = {"ENUM", 0, 2, KIND_ENUM, false},
	[BTF_FWD] = {"FWD", 0, 0, KIND_FORWARD, false},
	[BTF_TYPEDEF] = {"TYPEDEF", 0, 0, KIND_TYPEDEF, true},
	[BTF_VOLATILE] = {"VOLATILE", 0, 0, KIND_VOLATILE, true},
	[BTF_CONST] = {"CONST", 0, 0, KIND_CONST, true},
	[BTF_RESTRICT] = {"RESTRICT", 0, 0, KIND_RESTRICT, true},
	[BTF_FUNC] = {"FUNC", 0, 0, KIND_UNKNOWN, true},
	[BTF_FUNC_PROTO] = {"FUNC_PROTO", 0, 2, KIND_FUNCTION, true},
	[BTF_VAR] = {"VAR", 1, 0, KIND_UNKNOWN, true},
	[BTF_DATASEC] = {"DATASEC", 0, 3, KIND_UNKNOWN, false},
	[BTF_FLOAT] = {"FLOAT", 0, 0, KIND_FLOAT, false},
	[BTF_DECL_TAG] = {"DECL_TAG", 1, 0, KIND_DECL_TAG, true},
	[BTF_TYPE_TAG] = {"TYPE_TAG", 0, 0, KIND_TYPE_TAG, true},
	[BTF_ENUM64] = {"ENUM64", 0, 3, KIND_ENUM, false},
};

struct btf_record btf_read_record(const uint8_t *at, bool big_endian)
{
	const uint32_t info = load_u32(at + 4, big_endian);

	return (struct btf_record){.name = load_u32(at, big_endian),
				   .info = info,
				   .word = load_u32(at + 8, big_endian),
				   .count = info & BTF_MAX_COUNT,
				   .kind = (enum btf_kind)(info >> BTF_KIND_SHIFT & 0x1f),
				   .flag = info >> BTF_FLAG_SHIFT,
				   .big_endian = big_endian,
				   .data = at + BTF_RECORD_SIZE};
}

struct btf_record btf_record(const struct dictionary *dict, btf_id id)
{
	if (!id)
		return (struct btf_record){0};
	if (id <= dict->id_base)
		dict = dict->split_from;
	const uint32_t place = dict->record_places.items[id - dict->id_base - 1];
	struct btf_record record = btf_read_record(
		dict->image->sections[SECTION_TYPES].data + place, dict->image->big_endian);

	record.id = id;
	return record;
}

struct btf_entry btf_entry(const struct btf_record *record, uint32_t index)
{
	const uint32_t at = index * btf_kinds[record->kind].words_per_entry;
	const uint32_t first = btf_data(record, at), second = btf_data(record, at + 1);

	if (record->kind == BTF_FUNC_PROTO)
		return (struct btf_entry){.name = first, .type = second};
	if (record->kind == BTF_ENUM)
		return (struct btf_entry){
			.name = first, .value = record->flag ? (uint64_t)(int32_t)second : second};
	const uint32_t third = btf_data(record, at + 2);

	if (record->kind == BTF_ENUM64)
		return (struct btf_entry){.name = first, .value = (uint64_t)third << 32 | second};
	if (record->kind == BTF_DATASEC)
		return (struct btf_entry){.type = first, .value = second, .size = third};
	if (!record->flag)
		return (struct btf_entry){first, second, third, 0};
	return (struct btf_entry){first, second, third & ((1U << BTF_WIDTH_SHIFT) - 1),
				  third >> BTF_WIDTH_SHIFT};
}

const char *btf_string(const struct dictionary *dict, uint32_t offset)
{
	const size_t first = btf_first_string(dict);

	if (offset < first)
		return bytes_string(dict->split_from->image->sections[SECTION_STRINGS], offset);
	return bytes_string(dict->image->sections[SECTION_STRINGS], offset - first);
}
