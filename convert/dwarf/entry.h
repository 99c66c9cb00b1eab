/* DWARF entries cut down to what types and symbols need. Both readers fill these arrays. */
#pragma once

#include "common/model/graph.h"
#include "convert/dwarf/location.h"

enum entry_flag {
	ENTRY_DECLARATION = 1 << 0,
	ENTRY_EXTERNAL = 1 << 1,
	ENTRY_PROTOTYPED = 1 << 2,
	ENTRY_VARIADIC = 1 << 3,
	ENTRY_REVERSED = 1 << 4,  /* its bytes are not in the machine's order */
	ENTRY_UNBOUNDED = 1 << 5, /* a dimension that states no count at all */
	ENTRY_SCATTERED = 1 << 6, /* `value` and `size` are a slice of the list of range starts */
	ENTRY_LINKAGE_NAME = 1 << 7,
	ENTRY_STUB = 1 << 8,  /* `origin` is the real type, in a type unit */
	ENTRY_LOCAL = 1 << 9, /* it lies in a function or a prototype */
	/* These are for parts. */
	ENTRY_NEGATIVE = 1 << 10,
	ENTRY_NO_VALUE = 1 << 11,	/* it is computed at run time, or is over 64 bits wide */
	ENTRY_VALUE_IN_BITS = 1 << 12,	/* DW_AT_data_bit_offset */
	ENTRY_OLD_BIT_OFFSET = 1 << 13, /* DW_AT_bit_offset */
	ENTRY_BOUND = 1 << 14,		/* `value` is the last index, not the count */
	ENTRY_COUNT = 1 << 15,
};

struct entry {
	entry_ref position;
	entry_ref type;	  /* for an import, the unit's root */
	entry_ref origin; /* of which this is an instance or the definition */
	uint64_t value, size;
	union {
		struct {
			uint32_t first_part, part_count;
		};
		uint64_t bit_offset; /* of a member, which has no parts; it may be negative */
	};
	string_id name;
	type_id translation;
	uint32_t parts_size; /* of a function: the bytes up to its last parameter or tag, or 0 */
	uint16_t bit_size;
	uint16_t tag, flags;
	uint8_t encoding;
	uint8_t convention; /* of a function: DW_CC_*, or 0 */
	bool is_repeat; /* a record with a tag that the sink has already; its parts are not read */
	uint8_t place;	/* of a symbol, whose address is `value` */
};

/* A member, enumerator, dimension or parameter. */
struct part {
	entry_ref type;
	uint64_t value; /* a bit offset, a value, or a count */
	string_id name;
	uint16_t bit_size;
	uint16_t flags; /* ENTRY_OLD_BIT_OFFSET is left if the size of `type` must still be added */
};

/* An index into the heads. */
typedef uint32_t head_id;

enum { NO_HEAD = 0 };

struct entries {
	VEC(struct entry) heads;
	VEC(struct part) parts;
	/* What lies in the functions: see body_survey(). */
	VEC(entry_ref) local_types, callees;
};

/* Whether entry_apply() has any use for this attribute. */
bool entry_wants(uint16_t tag, uint16_t attribute_name, bool reads_bodies);
void entry_apply(struct entry *entry, const struct attribute *attribute,
		 struct unit_context *context);

bool tag_is_type(uint16_t tag);
/* Whether an entry at file scope is worth keeping. */
bool tag_is_kept(uint16_t tag);

/*
 * Whether it qualifies a type in a way that no format has, such as _Atomic or Clang's __ptrauth.
 * A tag that is newer than DWARF 5, or a vendor's, is one if it only refers to another type.
 */
static inline bool entry_is_other_qualifier(const struct entry *entry)
{
	if (entry->tag > DW_TAG_immutable_type)
		return entry->type && !entry->name && !entry->size;
	return entry->tag == DW_TAG_atomic_type || entry->tag == DW_TAG_packed_type ||
	       entry->tag == DW_TAG_shared_type || entry->tag == DW_TAG_immutable_type;
}

/* The tag of the children that are an entry's parts, or 0. */
static inline uint16_t tag_of_parts(uint16_t tag)
{
	switch (tag) {
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
		return DW_TAG_member;
	case DW_TAG_enumeration_type:
		return DW_TAG_enumerator;
	case DW_TAG_array_type:
		return DW_TAG_subrange_type;
	case DW_TAG_subroutine_type:
	case DW_TAG_subprogram:
		return DW_TAG_formal_parameter;
	default:
		return 0;
	}
}

static inline bool tag_is_part(uint16_t tag)
{
	return tag == DW_TAG_member || tag == DW_TAG_enumerator || tag == DW_TAG_subrange_type ||
	       tag == DW_TAG_formal_parameter;
}

struct part entry_as_part(const struct entry *entry, const struct dwarf_unit *unit);
