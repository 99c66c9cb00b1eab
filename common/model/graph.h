/* The type model: C types as flat arrays with integer ids, with no trace of any file format. */
#pragma once

#include "common/base/string_pool.h"
#include "common/base/vec.h"

/* An index into a graph's types. */
typedef uint32_t type_id;

enum { NO_TYPE = 0 }; /* "unknown"; void is an integer of no bits */

/* Up to the slice, these are also the numbers that CTF gives its kinds. */
enum type_kind {
	KIND_UNKNOWN,
	KIND_INTEGER,
	KIND_FLOAT,
	KIND_POINTER,
	KIND_ARRAY,
	KIND_FUNCTION,
	KIND_STRUCT,
	KIND_UNION,
	KIND_ENUM,
	KIND_FORWARD,
	KIND_TYPEDEF,
	KIND_VOLATILE,
	KIND_CONST,
	KIND_RESTRICT,
	KIND_SLICE,
	KIND_NONE,     /* only the merger has it, in place of NO_TYPE */
	KIND_TYPE_TAG, /* __attribute__((btf_type_tag)), which wraps its target as a qualifier does
			*/
	KIND_DECL_TAG, /* __attribute__((btf_decl_tag)) */
	KIND_COUNT
};

#define CTF_KIND_COUNT KIND_NONE

/*
 * A declaration tag on a struct, union or typedef cites it, and nothing cites the tag. Those on a
 * function or a variable wrap its type, and the symbol cites the outermost.
 */
enum tag_target { TAG_ON_TYPE, TAG_ON_SYMBOL };
/* A declaration tag's index is that of a member or a parameter, or else this. */
#define TAG_ON_WHOLE UINT64_MAX

enum integer_encoding {
	INTEGER_SIGNED = 1,
	INTEGER_CHAR = 2,
	INTEGER_BOOL = 4,
	INTEGER_VARARGS = 8
};

enum float_encoding {
	FLOAT_SINGLE = 1,
	FLOAT_DOUBLE,
	FLOAT_COMPLEX,
	FLOAT_DOUBLE_COMPLEX,
	FLOAT_LONG_DOUBLE_COMPLEX,
	FLOAT_LONG_DOUBLE,
	FLOAT_LAST = 12, /* of CTF's: intervals and imaginaries, which no C compiler emits */
	FLOAT_HALF
};

/* Whether lookup by name finds a type. The values are apart from the flags, and hashed with them.
 */
enum visibility {
	VISIBLE = 0,
	HIDDEN = 1, /* CTF's "non-root" */
	SHADOWING =
		8, /* visible in a child dictionary, whose parent has another type of this name */
};

enum type_flag {
	TYPE_VARIADIC = 2,  /* the parameters end in `...` */
	TYPE_BIT_FIELD = 4, /* an integer that stands for a slice, in a format without slices */
	TYPE_REVERSED = 16, /* only while DWARF is translated: not in the machine's byte order */
	TYPE_REPEAT = 32,   /* a forward, with a size, for a record among its unit's `repeats` */
	TYPE_BIT_PRECISE =
		64, /* once lowered: a _BitInt, which is no bit-field however few its bits */
};

/*
 * A field that a kind does not use is zero.
 *
 *   kind              size      ref       members                       encoding
 *   integer, float    bytes     -         -                             enum above; bits
 *   slice             bytes     base      -                             -; bits
 *   pointer, typedef, -         target    -                             -
 *   qualifiers
 *   array             elements  element   one: the index type           -
 *   function          -         result    parameters, perhaps named     -
 *   struct, union     bytes     -         name, type, bit offset        -
 *   enum              bytes     -         name, value                   INTEGER_SIGNED if any is
 *   forward           -         -         -                             the tag's kind
 *   type tag          -         target    one: its text as the name     -
 *   declaration tag   -         target    one: the text, and an index   enum tag_target
 */
struct type {
	uint64_t size;
	string_id name;
	type_id ref;
	uint32_t first, count; /* a range of the graph's members; arrays may share theirs */
	uint16_t bits, bit_offset;
	uint8_t kind, encoding;
	uint8_t visibility, flags;
};

struct member {
	uint64_t value;
	string_id name;
	type_id type;
};

/* Type 0 is a placeholder, so that ids are indexes. */
struct graph {
	VEC(struct type) types;
	VEC(struct member) members;
};

/* The tag of the forward that stands for a struct which has neither a tag nor a description. */
#define UNDESCRIBED_TAG "__undescribed"

/* C's name spaces. Enumerators are ordinary names, like typedefs and base types. */
enum name_space { SPACE_ORDINARY, SPACE_STRUCT, SPACE_UNION, SPACE_ENUM };

/* Empties a graph, keeping its memory. A zeroed graph needs this before use. */
void graph_reset(struct graph *graph);
void graph_free(struct graph *graph);

static inline type_id graph_add(struct graph *graph, struct type type)
{
	*vec_add(&graph->types) = type;
	return graph->types.count - 1;
}

/* Adds `type` with a copy of its `type.count` members, which must lie outside this graph. */
type_id graph_add_copy(struct graph *graph, struct type type, const struct member *members);

static inline struct type *graph_type(const struct graph *graph, type_id id)
{
	return &graph->types.items[id];
}

static inline struct member *graph_members(const struct graph *graph, const struct type *type)
{
	return graph->members.items + type->first;
}

/* A type's edges are its `ref`, then its members' types. Any of them may be NO_TYPE. */
static inline uint32_t type_edge_count(const struct type *type)
{
	return type->kind == KIND_ENUM ? 0 : type->count + 1;
}

static inline type_id *graph_edge(const struct graph *graph, type_id id, uint32_t edge)
{
	struct type *type = graph_type(graph, id);

	return edge == 0 ? &type->ref : &graph_members(graph, type)[edge - 1].type;
}

static inline bool kind_is_record(uint8_t kind)
{
	return kind == KIND_STRUCT || kind == KIND_UNION;
}

static inline bool kind_has_tag(uint8_t kind)
{
	return kind >= KIND_STRUCT && kind <= KIND_ENUM;
}

static inline bool kind_is_qualifier(uint8_t kind)
{
	return kind >= KIND_VOLATILE && kind <= KIND_RESTRICT;
}

static inline bool kind_is_annotation(uint8_t kind)
{
	return kind == KIND_TYPE_TAG || kind == KIND_DECL_TAG;
}

static inline bool kind_is_alias(uint8_t kind)
{
	return kind == KIND_TYPEDEF || kind == KIND_SLICE || kind_is_qualifier(kind) ||
	       kind_is_annotation(kind);
}

/* Whether a type of this kind holds what it cites, and so needs it complete. */
static inline bool kind_holds_by_value(uint8_t kind)
{
	return kind != KIND_POINTER && kind != KIND_FUNCTION;
}

static inline enum name_space type_name_space(const struct type *type)
{
	const uint8_t kind = type->kind == KIND_FORWARD ? type->encoding : type->kind;

	return kind_has_tag(kind) ? (enum name_space)(kind - KIND_STRUCT + SPACE_STRUCT)
				  : SPACE_ORDINARY;
}

/* One number for a name within its name space. */
static inline uint64_t name_key(enum name_space space, string_id name)
{
	return (uint64_t)name << 2 | space;
}

static inline uint64_t type_name_key(const struct type *type)
{
	return name_key(type_name_space(type), type->name);
}

/* "struct ", "union ", "enum " or "": what precedes the type's name in C. */
const char *type_keyword(const struct type *type);

/*
 * The size in bytes of every type, in time linear in the graph. It is 0 for what has none, is part
 * of a cycle, or overflows. The caller frees the array.
 */
uint64_t *graph_sizes(const struct graph *graph, uint8_t pointer_size);

/*
 * Answers such questions one type at a time, in constant time on average: a short walk serves, and
 * the first long one has the whole graph worked out. Set the first two fields of a zeroed one.
 * Types may be added meanwhile, but those asked about must not change.
 */
struct gauge {
	const struct graph *graph;
	uint8_t pointer_size;
	uint32_t count; /* of the types in the tables */
	uint64_t *sizes;
	type_id *ends;
};

/* As graph_sizes(). */
uint64_t gauge_size(struct gauge *gauge, type_id id);
/* Looks through typedefs, qualifiers and slices. NO_TYPE if they form a cycle. */
type_id gauge_resolve(struct gauge *gauge, type_id id);
/* Empties its tables; it can be used again. */
void gauge_free(struct gauge *gauge);

/*
 * Lists the types so that each follows those that it holds by value. Returns NO_TYPE, or else a
 * type that holds itself, which C cannot express.
 */
type_id graph_order_by_value(const struct graph *graph, index_list *order);
