/*
 * BTF on disk: a header, type records, then strings, in the byte order that the magic number shows.
 * A record is a name, an info word, a size or a type, and what its kind adds. Ids count records
 * from 1, and 0 is void. Split BTF goes on from its base's last id and from the end of its strings.
 */
#pragma once

#include "common/base/bytes.h"

/* An id as a file spells it. */
typedef uint32_t btf_id;

enum { BTF_MAGIC_NUMBER = 0xeb9f, BTF_VERSION_NUMBER = 1, BTF_HEADER_SIZE = 24 };

static inline bool has_btf_magic(struct bytes bytes, bool big_endian)
{
	return bytes.size >= 2 && load_uint(bytes.data, 2, big_endian) == BTF_MAGIC_NUMBER;
}

static inline bool is_btf(struct bytes bytes)
{
	return has_btf_magic(bytes, false) || has_btf_magic(bytes, true);
}

/* What the kernel takes. */
enum {
	BTF_MAX_ID = 0xfffff,
	BTF_MAX_NAME_AT = 0xffffff,
	BTF_MAX_COUNT = 0xffff,
	BTF_MAX_NAME_LENGTH = 512
};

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
	BTF_KIND_COUNT
};

/* An info word is a flag, a kind and a count, from the top down. */
enum { BTF_KIND_SHIFT = 24, BTF_FLAG_SHIFT = 31 };

/* In a struct with the flag, a member's offset word has a bit-field's width above this bit. */
enum { BTF_WIDTH_SHIFT = 24 };

enum btf_linkage { BTF_STATIC, BTF_GLOBAL, BTF_EXTERN };

/* Of any name but a base type's, a tag's or a section's. */
static inline bool btf_allows_in_name(char letter, bool is_first)
{
	return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
	       letter == '_' || letter == '.' || (!is_first && letter >= '0' && letter <= '9');
}
