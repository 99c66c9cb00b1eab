/* Decodes a dictionary of any dialect as it is written: ids, names and flags are the file's own. */
#pragma once

#include "common/model/symtab.h"
#include "reader/ctf/container.h"

/* Marks a child's own types, whichever bit its dialect uses. */
#define CHILD_TYPE 0x80000000U

struct ctf_dict {
	const struct ctf_image *image;
	const struct ctf_dict *parent; /* NULL unless one was given */
	bool is_child;
	string_id parent_label, parent_name, unit_name;
	/*
	 * The file's types, from 1 to `type_count`, then a function type for each signature that
	 * the function section spells out. In a child, edges to its own types carry CHILD_TYPE.
	 * A forward's encoding is as written, so it may be 0.
	 */
	struct graph graph;
	uint32_t type_count;
	ctf_entries labels, variables;
	ctf_entries symbols[SYMBOL_KIND_COUNT];
	bool is_indexed[SYMBOL_KIND_COUNT];
	struct intern_trail names; /* kept from one decoding to the next */
};

/*
 * `dict` is zeroed, or was decoded before and lends its memory. Every id is checked, those into the
 * parent only if `parent` is given. Errors do not name the file.
 */
bool ctf_decode(struct ctf_dict *dict, const struct ctf_container *container,
		const struct ctf_image *image, const struct ctf_dict *parent,
		const struct strings *strings, struct error *err);
void ctf_dict_free(struct ctf_dict *dict);

/* The dictionary that holds `id`: `dict` or its parent, which may be NULL. */
static inline const struct ctf_dict *ctf_owner(const struct ctf_dict *dict, type_id id)
{
	return !dict->is_child || (id & CHILD_TYPE) ? dict : dict->parent;
}

/* The id by which edges cite the type at `index` of the dictionary's graph. */
static inline type_id ctf_own_id(const struct ctf_dict *dict, uint32_t index)
{
	return dict->is_child ? index | CHILD_TYPE : index;
}

/* The id as the file spells it. */
static inline uint32_t ctf_file_id(const struct ctf_dict *dict, type_id id)
{
	return id & CHILD_TYPE ? (id & ~CHILD_TYPE) | dict->image->layout->child_bit : id;
}
