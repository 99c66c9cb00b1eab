/* A decoded BTF dictionary's records and strings, just as they are written. */
#pragma once

#include "common/base/buffer.h"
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

/* As it is written, where the record's own `kind` may be BTF_NEWER. */
static inline uint32_t btf_kind_number(uint32_t info)
{
	return info >> BTF_KIND_SHIFT & BTF_KIND_MASK;
}

/* The record at `at`, of which only the first words are read. Its kind may be 0. */
static inline struct btf_record btf_read_record(const uint8_t *at, bool big_endian)
{
	const uint32_t info = load_u32(at + 4, big_endian);

	return (struct btf_record){
		.name = load_u32(at, big_endian),
		.info = info,
		.word = load_u32(at + 8, big_endian),
		.count = info & BTF_COUNT_MASK,
		.kind = (enum btf_kind)MIN(btf_kind_number(info), (uint32_t)BTF_NEWER),
		.flag = info >> BTF_FLAG_SHIFT,
		.big_endian = big_endian,
		.data = at + BTF_RECORD_SIZE};
}

/* Of a kind that we know. */
static inline size_t btf_record_size(const struct btf_record *record)
{
	const struct btf_kind_facts *facts = &btf_kinds[record->kind];

	return BTF_RECORD_SIZE +
	       4 * (facts->words + (size_t)facts->words_per_entry * record->count);
}

/* By its index among the dictionary's own. */
static inline struct btf_record btf_own_record(const struct dictionary *dict, uint32_t index)
{
	struct btf_record record = btf_read_record(dict->image->sections[SECTION_TYPES].data +
							   dict->record_places.items[index],
						   dict->image->big_endian);

	record.id = dict->id_base + index + 1;
	return record;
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

/* Split BTF goes on from its base's ids and strings, so the two in a row are one whole file. */
void btf_join(const struct dictionary *split, struct buffer *whole);
