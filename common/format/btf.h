/*
 * BTF on disk: a header, type records, then strings, in the byte order that the magic number shows.
 * A record is a name, an info word, a size or a type, and what its kind adds. Ids count records
 * from 1, and 0 is void. Split BTF goes on from its base's last id and from the end of its strings.
 *
 * A long header also places a *layout table* between the types and the strings. That gives each
 * kind's record size, so that a reader can step over kinds that are newer than it is.
 */
#pragma once

#include "common/base/buffer.h"
#include "common/model/graph.h"

/* An id as a file spells it. */
typedef uint32_t btf_id;

enum { BTF_MAGIC_NUMBER = 0xeb9f, BTF_VERSION_NUMBER = 1 };
enum { BTF_HEADER_SIZE = 24, BTF_LONG_HEADER_SIZE = 32 };

/* A row of the layout table: the bytes that a kind adds once, those for each entry, and flags. */
enum { BTF_LAYOUT_ROW_SIZE = 4 };

static inline bool has_btf_magic(struct bytes bytes, bool big_endian)
{
	return bytes.size >= 2 && load_uint(bytes.data, 2, big_endian) == BTF_MAGIC_NUMBER;
}

static inline bool is_btf(struct bytes bytes)
{
	return has_btf_magic(bytes, false) || has_btf_magic(bytes, true);
}

/* What every kernel takes. From Linux 7.2 on, a count may have 24 bits. */
enum {
	BTF_MAX_ID = 0xfffff,
	BTF_MAX_NAME_AT = 0xffffff,
	BTF_MAX_COUNT = 0xffff,
	BTF_MAX_NAME_LENGTH = 512,
	BTF_MAX_INTEGER_BITS = 128,
	BTF_MAX_ENUM_BITS = 32, /* of a bit-field */
	BTF_MAX_DEPTH = 32,	/* of records that it has yet to resolve */
};

#define BTF_SECTION ".BTF"
/* A module's stand-in for the kernel's BTF, against which its own is then split. */
#define BTF_BASE_SECTION ".BTF.base"

enum btf_kind {
	BTF_INT = 1,
	BTF_PTR,
	BTF_ARRAY,
	BTF_STRUCT,
	BTF_UNION,
	BTF_ENUM,
	BTF_FWD,
	BTF_TYPEDEF,
	BTF_VOLATILE,
	BTF_CONST,
	BTF_RESTRICT,
	BTF_FUNC,
	BTF_FUNC_PROTO,
	BTF_VAR,
	BTF_DATASEC,
	BTF_FLOAT,
	BTF_DECL_TAG,
	BTF_TYPE_TAG,
	BTF_ENUM64,
	BTF_KIND_COUNT,
	BTF_NEWER = BTF_KIND_COUNT /* stands for any kind after these */
};

struct btf_kind_facts {
	const char *name; /* as the kernel and bpftool print it */
	uint8_t words, words_per_entry;
	uint8_t in_model; /* an `enum type_kind`; unknown for what is not a type */
	bool has_target;  /* its third word is a type */
};

/* Row 0 is void's. It is here so that a known kind's facts are constants. */
static const struct btf_kind_facts btf_kinds[BTF_NEWER + 1] = {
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
	[BTF_NEWER] = {"UNKNOWN", 0, 0, KIND_UNKNOWN, false},
};

/* An info word is a flag, a kind and a count, from the top down. */
enum { BTF_KIND_SHIFT = 24, BTF_FLAG_SHIFT = 31, BTF_KIND_MASK = 0x7f, BTF_COUNT_MASK = 0xffffff };

/* In a struct with the flag, a member's offset word has a bit-field's width above this bit. */
enum { BTF_WIDTH_SHIFT = 24 };

enum btf_linkage { BTF_STATIC, BTF_GLOBAL, BTF_EXTERN };

/* Of any name but a base type's, a tag's or a section's. */
static inline bool btf_allows_in_name(char letter, bool is_first)
{
	return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
	       letter == '_' || letter == '.' || (!is_first && letter >= '0' && letter <= '9');
}

struct btf_sections {
	struct bytes types, layout, strings;
};

/* Writes a header, and each section of all the parts in a row. With a layout, the header is long.
 */
void btf_put_file(struct buffer *out, const struct btf_sections *parts, size_t count);
