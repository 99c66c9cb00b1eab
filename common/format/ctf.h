/*
 * CTF on disk. All versions of all dialects are one design with a few parameters:
 *
 *   header, labels, objects, functions, [object index, function index,] [variables,] types, strings
 *
 * The reader and the writer both work from these descriptions.
 */
#pragma once

#include "common/base/bytes.h"
#include "common/format/format.h"
#include "common/model/graph.h"

enum { GNU_MAGIC = 0xdff2, SUN_MAGIC = 0xcff1 };

enum header_flag {
	FLAG_COMPRESSED = 1,
	FLAG_FUNCTION_IDS = 2, /* GNU: the function section holds type ids, not signatures */
	FLAG_SORTED_INDEX = 4,
	FLAG_DYNAMIC = 8,	   /* GNU: symbols and external strings are .dynsym's */
	FLAG_ARRAYS_IN_ORDER = 16, /* GNU: read only; most readers refuse it */
};

enum section {
	SECTION_LABELS,
	SECTION_OBJECTS,
	SECTION_FUNCTIONS,
	SECTION_OBJECT_INDEX,
	SECTION_FUNCTION_INDEX,
	SECTION_VARIABLES,
	SECTION_TYPES,
	SECTION_STRINGS,
	SECTION_COUNT
};

#define EXTERNAL_STRING 0x80000000U /* a name's offset is into the ELF string table */

/* A GNU archive: five little-endian 64-bit words, then a pair of offsets for each member. */
#define ARCHIVE_MAGIC 0x8b47f2a4d7623eebU

static inline bool is_ctf_archive(struct bytes bytes)
{
	return bytes.size >= 8 && load_uint(bytes.data, 8, false) == ARCHIVE_MAGIC;
}

static inline bool has_ctf_magic(struct bytes bytes, bool big_endian)
{
	const uint64_t magic = bytes.size >= 2 ? load_uint(bytes.data, 2, big_endian) : 0;

	return magic == GNU_MAGIC || magic == SUN_MAGIC;
}

static inline bool is_ctf(struct bytes bytes)
{
	return is_ctf_archive(bytes) || has_ctf_magic(bytes, false) || has_ctf_magic(bytes, true);
}
enum { ARCHIVE_HEADER_SIZE = 40, ARCHIVE_ENTRY_SIZE = 16, MODEL_ILP32 = 1, MODEL_LP64 = 2 };
#define DEFAULT_PARENT_NAME ".ctf"

/* illumos has no forward enums, but empty ones of this size. */
enum { UNDEFINED_ENUM_SIZE = 4 };

/* A label, a variable, or a symbol's entry. */
struct ctf_entry {
	string_id name; /* none for a slot of an unindexed table */
	type_id type;
};

typedef VEC(struct ctf_entry) ctf_entries;

/* Whose ctfdump a listing looks like. */
enum listing_style { LISTING_GNU, LISTING_FREEBSD, LISTING_ILLUMOS };

struct ctf_version {
	const struct format *format;
	uint16_t magic;
	uint8_t version;
	uint8_t word_size;	   /* of an id, an info word and a short size: 2 or 4 */
	uint32_t child_bit;	   /* set in the ids of a child's own types */
	uint32_t max_members;	   /* also the mask of the info word's count */
	uint32_t long_struct_size; /* from this size, member offsets take 64 bits */
	bool has_indexes;	   /* and slices, and a unit name in the header */
	bool has_variables;
	bool offset_before_type; /* in a member */
	bool pads_parameters;	 /* to an even number */
	bool is_for_libctf;	 /* so its quirks, and those of GNU ld and gdb, apply */

	/* What only reading needs to know. */
	uint8_t known_flags;
	bool may_omit_slots;   /* a table may stop at its last typed symbol */
	bool may_leave_strays; /* bytes after a compressed dictionary */
	enum listing_style listing;
	const struct format *also_written_by; /* another system's tools, which leave marks */
};

/* The versions that we write come first. */
enum { VERSION_GNU, VERSION_FREEBSD, VERSION_ILLUMOS };
extern const struct ctf_version ctf_versions[];

/* NULL if there is no such version. */
const struct ctf_version *ctf_version_find(uint16_t magic, uint8_t version);

static inline bool ctf_has_section(const struct ctf_version *ctf, enum section section)
{
	if (section == SECTION_OBJECT_INDEX || section == SECTION_FUNCTION_INDEX)
		return ctf->has_indexes;
	return section != SECTION_VARIABLES || ctf->has_variables;
}

static inline uint32_t ctf_header_size(const struct ctf_version *ctf)
{
	return ctf->has_indexes ? 52 : ctf->has_variables ? 40 : 36;
}

/* The short size that announces a 64-bit one. */
static inline uint32_t ctf_long_size(const struct ctf_version *ctf)
{
	return ctf->word_size == 2 ? UINT16_MAX : UINT32_MAX;
}

/* An info word is kind, root bit and count, from the top down. */
static inline unsigned ctf_kind_shift(const struct ctf_version *ctf)
{
	return ctf->word_size == 2 ? 11 : 26;
}

static inline uint32_t ctf_root_bit(const struct ctf_version *ctf)
{
	return 1U << (ctf_kind_shift(ctf) - 1);
}
