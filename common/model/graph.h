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
	KIND_NONE, /* only the merger has it, in place of NO_TYPE */
	/* __attribute__((btf_type_tag)), which wraps its target as a qualifier does. */
	KIND_TYPE_TAG,
	KIND_DECL_TAG, /* __attribute__((btf_decl_tag)) */
	KIND_COUNT
};

#define CTF_KIND_COUNT KIND_NONE

/*
 * A declaration tag on a struct, union or typedef refers to it, and nothing refers to the tag.
 * Those on a function or a variable wrap its type, and the symbol refers to the outermost.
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

/* Whether lookup by name finds a type. */
enum visibility {
	VISIBLE,
	HIDDEN,	   /* CTF's "non-root" */
	SHADOWING, /* visible in a child dictionary, whose parent has another type of this name */
};

enum type_flag {
	TYPE_ATTRIBUTE = 1,    /* a tag whose text is a whole attribute, as `address_space(1)` */
	TYPE_VARIADIC = 2,     /* the parameters end in `...` */
	TYPE_BIT_FIELD = 4,    /* an integer that stands for a slice, in a format without slices */
	TYPE_REVERSED = 16,    /* only while DWARF is translated: not in the machine's byte order */
	TYPE_REPEAT = 32,      /* a forward, with a size, for a record among its unit's `repeats` */
	TYPE_BIT_PRECISE = 64, /* a _BitInt, which is no bit-field however few its bits */
	TYPE_VECTOR = 128,     /* an array that is declared with vector_size */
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
 *   function          -         result    parameters, perhaps named     DW_CC_*; 0 if usual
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
	uint8_t visibility : 2;
	/*
	 * The largest that is stated for a typedef, a record or its members: see alignment_code().
	 */
	uint8_t alignment : 6;
	uint8_t flags;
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
	const struct graph *parent; /* if this is a child dictionary's own part: see CHILD_TYPE */
};

/* In a graph that has a parent, an id has this bit if the type is its own. */
#define CHILD_TYPE 0x80000000U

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

/*
 * Field by field: copying a type that was just put together would stall until its narrow stores
 * land.
 */
static inline void type_store(struct type *to, const struct type *from)
{
	*to = (struct type){from->size,	    from->name,	      from->ref,	from->first,
			    from->count,    from->bits,	      from->bit_offset, from->kind,
			    from->encoding, from->visibility, from->alignment,	from->flags};
}

/* Adds `type` with a copy of its `type.count` members, which must lie outside this graph. */
type_id graph_add_copy(struct graph *graph, struct type type, const struct member *members);

/* Adds a copy of another graph's type, with its edges unchanged and its names interned. */
type_id graph_add_owned(struct graph *graph, const struct graph *from, type_id id,
			const struct strings *strings);

static inline struct type *graph_type(const struct graph *graph, type_id id)
{
	return &graph->types.items[id];
}

static inline struct member *graph_members(const struct graph *graph, const struct type *type)
{
	return graph->members.items + type->first;
}

/* As graph_type() and graph_members(), for a graph that may have a parent. */
static inline const struct type *graph_find(const struct graph *graph, type_id id)
{
	return graph_type(graph->parent && !(id & CHILD_TYPE) ? graph->parent : graph,
			  id & ~CHILD_TYPE);
}

static inline const struct member *graph_find_members(const struct graph *graph,
						      const struct type *type)
{
	const uintptr_t place = (uintptr_t)type - (uintptr_t)graph->types.items;

	return graph_members(place / sizeof *type < graph->types.count ? graph : graph->parent,
			     type);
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

static inline bool kind_is_base(uint8_t kind)
{
	return kind == KIND_INTEGER || kind == KIND_FLOAT;
}

static inline bool type_is_void(const struct type *type)
{
	return type->kind == KIND_INTEGER && !type->size;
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

/* Whether a type of this kind holds what it refers to, and so needs it complete. */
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

/* A hash of its kind, size and names, to tell apart types of one name. It holds for one run. */
uint64_t type_digest(const struct graph *graph, const struct type *type);
/*
 * By type: the same, with the offsets and all that lies within `depth` edges; 0 if that is
 * negative. The caller frees it.
 */
uint64_t *graph_digests(const struct graph *graph, int depth);

/* "struct ", "union ", "enum " or "": what precedes the type's name in C. */
const char *type_keyword(const struct type *type);

/* In lower case: "integer", "struct". */
const char *kind_name(uint8_t kind);

static inline bool type_is_complex(const struct type *type)
{
	return type->kind == KIND_FLOAT && type->encoding >= FLOAT_COMPLEX &&
	       type->encoding <= FLOAT_LONG_DOUBLE_COMPLEX;
}

/* 0 for no bytes, and otherwise 1 + the logarithm of the largest power of two that divides them. */
static inline uint8_t alignment_code(uint64_t bytes)
{
	return bytes ? (uint8_t)(1 + __builtin_ctzll(bytes | 1ULL << 62)) : 0;
}

static inline uint64_t alignment_bytes(uint8_t code)
{
	return (uint64_t)1 << (code ? code - 1 : 0);
}

static inline void type_set_alignment(struct type *type, uint64_t bytes)
{
	type->alignment = alignment_code(bytes) & 63U;
}

/* C allows no cycle of the first sort of edges, nor of the second. */
enum edge_set {
	EDGES_BY_VALUE,	      /* all but those of pointers and functions */
	EDGES_IN_DECLARATORS, /* all but the members of structs and unions */
};

/*
 * Lists the graph's own types, by index, so that each follows those that it reaches by such edges.
 * Returns NO_TYPE, or else a type that reaches itself.
 */
type_id graph_order(const struct graph *graph, enum edge_set edges, index_list *order);

/*
 * Puts each struct's members in order of offset. LLVM lists those of Rust as they are declared.
 * `own_mark` is CHILD_TYPE in a child's graph, and otherwise 0.
 */
void graph_sort_members(struct graph *graph, type_id own_mark);
