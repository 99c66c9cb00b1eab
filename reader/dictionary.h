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
	/* It stands in for a parent, with only the names and sizes of its types. */
	bool is_distilled;

	/* These hold once it has been unpacked, as it is for decoding. */
	struct bytes stored; /* the header and the body, as they are in the file */
	struct bytes body;
	struct bytes sections[SECTION_COUNT];
	struct bytes layout_table; /* of BTF; it may be empty */
	uint32_t layout_offset;
	image_id parent; /* the one in the same file that it names, or NO_IMAGE */

	/* The reader's own. */
	pthread_mutex_t lock;
	bool is_unpacked;
	uint8_t *inflated;
	struct dictionary *decoded;
};

/* How a producer nests arrays: see dimensions.c. */
enum dimension_order { DIMENSIONS_RIGHT, DIMENSIONS_REVERSED, DIMENSIONS_UNSURE };

#define SUSPECT_ARRAYS_MESSAGE                                                                     \
	"it may be from GCC 12 or 13, which writes arrays' dimensions backwards"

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
	uint32_t referable_count; /* the types after these serve only symbols */
	uint32_t id_base;	  /* the file calls the graph's type N `id_base` + N */
	ctf_entries labels, variables;
	ctf_entries symbols[SYMBOL_KIND_COUNT];
	bool is_indexed[SYMBOL_KIND_COUNT]; /* else its entries are nameless slots */

	bool has_unordered_members;
	bool has_freebsd_marks;		     /* fields that its tools fill and illumos's do not */
	uint32_t type_bytes[CTF_KIND_COUNT]; /* of CTF's type section, by kind */

	/* Only BTF has these. */
	VEC(struct unit_symbol) described;   /* its symbols again, with all that it says of them */
	const struct dictionary *split_from; /* whose ids and strings it continues */
	index_list record_places;	     /* in the type section */
	index_list record_types; /* the index of each in the graph; 0 for what is no type */
	/* The graph has no room for symbols, or for the signatures that only they use. */
	bool is_compact;
	bool is_partial;      /* the same, and it has only some types: see base.c */
	index_list decl_tags; /* the ids of those records */
	uint32_t newer_count; /* records of kinds that we do not know, and have stepped over */
};

/* The dictionary that holds `id`: `dict` or its parent, which may be NULL. */
static inline const struct dictionary *dictionary_owner(const struct dictionary *dict, type_id id)
{
	return !dict->is_child || (id & CHILD_TYPE) ? dict : dict->parent;
}

/* The type that one of the dictionary's edges refers to. Its owner must be at hand. */
static inline const struct type *dictionary_type(const struct dictionary *dict, type_id id)
{
	return graph_type(&dictionary_owner(dict, id)->graph, id & ~CHILD_TYPE);
}

/* The id by which edges refer to the type at `index` of the dictionary's graph. */
static inline type_id dictionary_own_id(const struct dictionary *dict, uint32_t index)
{
	return dict->is_child ? index | CHILD_TYPE : index;
}

static inline bool dictionary_has_doubtful_arrays(const struct dictionary *dict)
{
	return dict->has_suspect_arrays && !dict->is_mended;
}

/* Whether some symbol is known only by its place in an ELF symbol table. */
bool dictionary_has_typed_slots(const struct dictionary *dict);

/* Safe on a zeroed one. */
void dictionary_free(struct dictionary *dict);
