/* A decoded dictionary, checked and indexed. Once it is made, nothing changes it. */
#pragma once

#include "lib/api/include/ctfkit.h"
#include "reader/normalise.h"
#include "reader/reader.h"

/* Open addressing, by name. A slot is 0, or an index into something that has the name. */
struct name_table {
	uint32_t *slots;
	uint32_t mask;
};

struct ctfkit_dict {
	ctfkit_file *file;
	const struct dictionary *read;
	const ctfkit_dict *parent;
	struct layout layout;
	ctf_entries symbols;	 /* from 1 */
	uint32_t first_variable; /* from there on they are only in the list of variables */
	struct name_table type_table, symbol_table;
};

/* Within an attempt on the file's heap, which then owns the result. NULL after an error. */
const ctfkit_dict *dict_make(ctfkit_file *file, const struct dictionary *read,
			     const ctfkit_dict *parent, struct error *err);

/* The dictionary's own, or 0. */
type_id dict_type_named(const ctfkit_dict *dict, enum name_space space, const char *name);
/* The same, as an index into its `symbols`. */
uint32_t dict_symbol_named(const ctfkit_dict *dict, const char *name);

/* A caller may give any id. One that does not exist becomes NO_TYPE. */
type_id dict_valid(const ctfkit_dict *dict, type_id id);

static inline const struct type *dict_type(const ctfkit_dict *dict, type_id id)
{
	return graph_find(dict->layout.graph, dict_valid(dict, id));
}

/* Callers of the library never see these. */
static inline bool kind_is_wrapper(uint8_t kind)
{
	return kind == KIND_SLICE || kind_is_annotation(kind);
}

type_id dict_unwrap(const ctfkit_dict *dict, type_id id);

static inline const struct strings *dict_strings(const ctfkit_dict *dict)
{
	return dict->read->file->request.strings;
}
