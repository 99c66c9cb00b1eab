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
	bool cites;	  /* its third word is a type */
};

/* Row 0 is void's. */
extern const struct btf_kind_facts btf_kinds[BTF_KIND_COUNT];

/* The record at `at`, of which only the first words are read. Its kind may be invalid. */
struct btf_record btf_read_record(const uint8_t *at, bool big_endian);

static inline size_t btf_record_size(const struct btf_record *record)
{
	const struct btf_kind_facts *facts = &btf_kinds[record->kind];

	return BTF_RECORD_SIZE +
	       4 * (facts->words + (size_t)facts->words_per_entry * record->count);
}

/* Any id that the dictionary may cite, its base's included. Void is all zero. */
struct btf_record btf_record(const struct dictionary *dict, btf_id id);

static inline uint32_t btf_data(const struct btf_record *record, uint32_t index)
{
	return load_u32(record->data + 4 * (size_t)index, record->big_endian);
}

static inline uint32_t btf_entry_count(const struct btf_record *record)
{
	return btf_kinds[record->kind].words_per_entry ? record->count : 0;
}

struct btf_entry btf_entry(const struct btf_record *record, uint32_t index);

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

/* Whether it stands for a type, which others may cite. */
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
