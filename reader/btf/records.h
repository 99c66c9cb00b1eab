/* A decoded BTF dictionary's records and strings, just as they are written. */
#pragma once

#include "common/format/btf.h"
#include "reader/dictionary.h"

enum { BTF_RECORD_SIZE = 12 };

struct btf_record {
	btf_id id;
	uint32_t name, info;
	uint32_t word;	/* a size or a type */
	uint32_t count; /* of entries; for a FUNC, its linkage */
	enum btf_kind kind;
	bool flag, big_endian;
	const uint8_t *data; /* what its kind adds */
};

/* A member, an enumerator, a parameter, or a section's variable. Fields that it lacks are 0. */
struct btf_entry {
	uint32_t name;
	btf_id type;
	uint64_t value; /* an offset, or an enumerator's value */
	uint32_t size;	/* a bit-field's bits, or a variable's bytes */
};

struct btf_kind_facts {
	const char *name; /* as the kernel and bpftool print it */
	uint8_t words, words_per_entry;
	uint8_t in_model; /* an `enum type_kind`; unknown for what is not a type */
	bool has_target;  /* its third word is a type */
};

/* Row 0 is void's. It is here so that a known kind's facts are constants. */
static const struct btf_kind_facts btf_kinds[BTF_KIND_COUNT] = {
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

/* The record at `at`, of which only the first words are read. Its kind may be invalid. */
static inline struct btf_record btf_read_record(const uint8_t *at, bool big_endian)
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

static inline size_t btf_record_size(const struct btf_record *record)
{
	const struct btf_kind_facts *facts = &btf_kinds[record->kind];

	return BTF_RECORD_SIZE +
	       4 * (facts->words + (size_t)facts->words_per_entry * record->count);
}

/* Any id that the dictionary may refer to, its base's included. Void is all zero. */
struct btf_record btf_record(const struct dictionary *dict, btf_id id);

static inline uint32_t btf_data(const struct btf_record *record, uint32_t index)
{
	return load_u32(record->data + 4 * (size_t)index, record->big_endian);
}

static inline uint32_t btf_entry_count(const struct btf_record *record)
{
	return btf_kinds[record->kind].words_per_entry ? record->count : 0;
}

static inline struct btf_entry btf_entry(const struct btf_record *record, uint32_t index)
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

/* An INT's own word, taken apart. */
struct btf_integer {
	uint8_t encoding, offset, bits;
};

static inline struct btf_integer btf_integer(const struct btf_record *record)
{
	const uint32_t word = btf_data(record, 0);

	return (struct btf_integer){word >> 24 & 0xf, (uint8_t)(word >> 16), (uint8_t)word};
}

/* Of a FUNC or a VAR. It may be none of `enum btf_linkage`. */
static inline uint32_t btf_linkage(const struct btf_record *record)
{
	return record->kind == BTF_FUNC ? record->count : btf_data(record, 0);
}

/* Whether it stands for a type, which others may refer to. */
static inline bool btf_is_type(const struct btf_record *record)
{
	return record->kind != BTF_DECL_TAG && btf_kinds[record->kind].in_model != KIND_UNKNOWN;
}

/* The offset at which the dictionary's own strings start. */
static inline size_t btf_first_string(const struct dictionary *dict)
{
	return dict->split_from ? dict->split_from->image->sections[SECTION_STRINGS].size : 0;
}

/* NULL if there is no such string, which decoding has ruled out for the records' names. */
const char *btf_string(const struct dictionary *dict, uint32_t offset);
