/* What decoding forgets about a dictionary's bytes. It has been decoded, so they fit. */
#pragma once

#include "reader/btf/records.h"

/* An `enum type_kind`, or one of BTF's records that are no types. */
typedef uint32_t record_kind;

enum { RECORD_FUNC = KIND_COUNT, RECORD_VAR, RECORD_DATASEC, RECORD_KIND_COUNT };

static inline bool records_are_btf(const struct dictionary *dict)
{
	return dict->image->format->codec == CODEC_BTF;
}

/* `index` is from 1 to the dictionary's count of types. */
record_kind records_kind(const struct dictionary *dict, uint32_t index);

/* Whether a count of that kind belongs in the dictionary's listing. */
static inline bool records_count_kind(const struct dictionary *dict, record_kind kind)
{
	return kind < CTF_KIND_COUNT || (kind != KIND_NONE && records_are_btf(dict));
}

static inline bool records_have_section(const struct dictionary *dict, enum section section)
{
	return records_are_btf(dict) ? section >= SECTION_TYPES
				     : ctf_has_section(dict->image->ctf, section);
}

/* Of the type section. */
struct record_bytes {
	uint64_t by_kind[RECORD_KIND_COUNT];
};

struct record_bytes records_measure(const struct dictionary *dict);

const char *record_kind_name(record_kind kind);
/* Of a FUNC or a VAR: "static", "global", "extern" or "(unknown)". */
const char *linkage_name(const struct btf_record *record);
const char *section_name(enum section section);
