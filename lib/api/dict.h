/* A decoded dictionary, checked and indexed. Once it is made, nothing changes it. */
#pragma once

#include "lib/api/include/ctfkit.h"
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
	uint8_t pointer_size;
	ctf_entries symbols; /* from 1 */
	struct name_table type_table, symbol_table;
};

/* Within an attempt on the file's heap, which then owns the result. NULL after an error. */
const ctfkit_dict *dict_make(ctfkit_file *file, const struct dictionary *read,
			     const ctfkit_dict *parent, struct error *err);

/* Each of the dictionary's own, or 0. */
type_id dict_type_named(const ctfkit_dict *dict, enum name_space space, const char *name);
type_id dict_symbol_named(const ctfkit_dict *dict, string_id name);

/* Any id will do: one that does not exist is of an unknown type. */
const struct type *dict_type(const ctfkit_dict *dict, type_id id);
/* `index` is below the type's count. */
struct member dict_member(const ctfkit_dict *dict, type_id id, uint32_t index);
/* `name` is that of the type, or of one of its members. */
const char *dict_text(const ctfkit_dict *dict, type_id id, string_id name);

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
