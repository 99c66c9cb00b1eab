/* A dictionary of any format: first as bytes, then decoded, with the file's own ids and names. */
#pragma once

#include <pthread.h>

#include "common/base/bytes.h"
#include "common/format/ctf.h"
#include "common/model/unit.h"

/* An index into a file's images. */
typedef uint32_t image_id;

#define NO_IMAGE UINT32_MAX

/* Where a dictionary lies, and what its header says. */
struct dict_image {
	const struct format *format;
	const struct ctf_version *ctf; /* of CTF */
	const char *member_name;       /* NULL outside an archive */
	uint32_t part;		       /* which of the things that a linker joined holds it */
	uint32_t header_size;
	uint32_t parent_label, parent_name, unit_name; /* string references */
	uint32_t offsets[SECTION_COUNT];	       /* as in the header */
	uint8_t version, flags;
	bool big_endian;
	bool needs_parent;
	bool is_header_put_off; /* until it is unpacked: a member of an archive read in place */
	bool is_outline; /* it stands in for a parent, with only the names and sizes of its types */

	/* These hold once it has been unpacked, as it is for decoding. */
	struct bytes stored; /* the header and the body, as they are in the file */
	struct bytes body;
	struct bytes sections[SECTION_COUNT];
	image_id parent; /* the one in the same file that it names, or NO_IMAGE */

	/* The reader's own. */
	pthread_mutex_t lock;
	bool is_unpacked;
	uint8_t *inflated;
	struct dictionary *decoded;
};

/* Marks a child's own types, however its format numbers them. */
#define CHILD_TYPE 0x80000000U

/* How a producer nests arrays: see ctf/dimensions.h. */
enum dimension_order { DIMENSIONS_RIGHT, DIMENSIONS_REVERSED, DIMENSIONS_UNSURE };

#define SUSPECT_ARRAYS_MESSAGE                                                                     \
	"it may be from GCC 12 or 13, whose CTF has arrays' dimensions backwards"

struct dictionary {
	struct opened_file *file;
	const struct dict_image *image;
	const struct dictionary *parent; /* NULL unless it is a child, and its parent is at hand */
	bool is_child;
	bool has_long_members_after_short_size; /* valid, but libctf 2.40 misreads them */
	bool uses_external_strings;
	enum dimension_order producer_order;
	bool has_suspect_arrays; /* as written, and their order matters */
	bool is_mended;		 /* they have been put right, with rows that it only implies */
	uint8_t pointer_size;	 /* 0 if neither its ELF file nor its `long` tells */
	string_id parent_label, parent_name, unit_name;
	/*
	 * The file's types, from 1 to `type_count`, then those that it only implies, such as void,
	 * slices, or the signatures in a function section. In a child, edges to its own types carry
	 * CHILD_TYPE. A forward's encoding is as written, so it may be 0.
	 */
	struct graph graph;
	uint32_t type_count;
	uint32_t citable_count; /* the types after these serve only symbols */
	uint32_t id_base;	/* the file calls the graph's type N `id_base` + N */
	ctf_entries labels, variables;
	ctf_entries symbols[SYMBOL_KIND_COUNT];
	bool is_indexed[SYMBOL_KIND_COUNT]; /* else its entries are nameless slots */

	/*
	 * If asked, current GNU CTF is checked as always, but most of it is left in the bytes. Then
	 * only dictionary_member() and dictionary_text() can give a type's members and names.
	 */
	bool is_in_place;
	struct bytes external_strings;

	/* Only BTF has these. */
	VEC(struct unit_symbol) described;   /* its symbols again, with all that it says of them */
	const struct dictionary *split_from; /* whose ids and strings it continues */
	index_list record_places;	     /* in the type section */
};

/* The dictionary that holds `id`: `dict` or its parent, which may be NULL. */
static inline const struct dictionary *dictionary_owner(const struct dictionary *dict, type_id id)
{
	return !dict->is_child || (id & CHILD_TYPE) ? dict : dict->parent;
}

/* The type that one of the dictionary's edges cites. Its owner must be at hand. */
static inline const struct type *dictionary_type(const struct dictionary *dict, type_id id)
{
	return graph_type(&dictionary_owner(dict, id)->graph, id & ~CHILD_TYPE);
}

/* The id by which edges cite the type at `index` of the dictionary's graph. */
static inline type_id dictionary_own_id(const struct dictionary *dict, uint32_t index)
{
	return dict->is_child ? index | CHILD_TYPE : index;
}

/* Marks a name that is an offset in its dictionary's strings. */
#define NAME_IN_PLACE 0x80000000U

enum { IN_PLACE_TYPE_AT = 8 }; /* in a member of a struct or union */

static inline size_t in_place_member_size(const struct dict_image *image, const struct type *type)
{
	if (!kind_is_record(type->kind))
		return type->kind == KIND_ENUM ? 8 : 4;
	return type->size >= image->ctf->long_struct_size ? 16 : 12;
}

/* As dictionary_member(), for one who walks every edge. The type is no enum. */
static inline type_id dictionary_member_type(const struct dictionary *dict, const struct type *type,
					     uint32_t index)
{
	if (!dict->is_in_place || type->kind == KIND_ARRAY)
		return graph_members(&dict->graph, type)[index].type;
	return load_u32(dict->image->sections[SECTION_TYPES].data + type->first +
				index * in_place_member_size(dict->image, type) +
				(kind_is_record(type->kind) ? IN_PLACE_TYPE_AT : 0),
			dict->image->big_endian);
}

/* Of a type that `dict` itself holds. Neither allocates. */
struct member dictionary_member(const struct dictionary *dict, const struct type *type,
				uint32_t index);
const char *dictionary_text(const struct dictionary *dict, string_id name);

static inline bool dictionary_has_doubtful_arrays(const struct dictionary *dict)
{
	return dict->has_suspect_arrays && !dict->is_mended;
}

/* Whether some symbol is known only by its place in an ELF symbol table. */
bool dictionary_has_typed_slots(const struct dictionary *dict);

/* Safe on a zeroed one. */
void dictionary_free(struct dictionary *dict);
