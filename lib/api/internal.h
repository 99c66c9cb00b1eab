/* What lies behind the library's opaque types. */
#pragma once

#include "common/base/error.h"
#include "common/base/recovery.h"
#include "common/format/format.h"
#include "inspect/core/spell.h"
#include "lib/api/include/ctfkit.h"
#include "reader/normalise.h"
#include "reader/parent.h"
#include "reader/reader.h"

/* ---- errors.c ---- */

/* The stages' errors as the library's. */

struct ctfkit_error {
	enum ctfkit_code code;
	struct error cause;
};

extern ctfkit_error *const api_no_memory;

ctfkit_error *api_error(enum ctfkit_code code, const char *format, ...) PRINTF_LIKE(2, 3);
ctfkit_error *api_error_from(const struct error *cause);
/* The same as a value, for a warning. */
ctfkit_error api_error_value(const struct error *cause);

typedef bool api_work(void *context, struct error *err);

/* Runs `work` as an attempt on `heap`. */
ctfkit_error *api_attempt(struct heap *heap, api_work *work, void *context);

/* ---- context.c ---- */

/* A zeroed one has the defaults. */
struct ctfkit_context {
	uint32_t threads;
	void (*handler)(const ctfkit_error *warning, void *data);
	void *data;
	const struct format *format;
};

/* A copy, or the defaults for NULL. */
static inline ctfkit_context context_value(const ctfkit_context *context)
{
	return context ? *context : (ctfkit_context){0};
}

/* It borrows the context. */
struct warning_sink context_warnings(ctfkit_context *context);

/* ---- dict.c ---- */

/* A decoded dictionary, checked and indexed. Once it is made, nothing changes it. */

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

/* ---- file.c ---- */

struct ctfkit_file {
	ctfkit_context context;
	struct warning_sink warnings;
	struct strings strings;
	struct opened_file opened;
	struct outside_parent parent;

	/* The rest is under the lock. */
	pthread_mutex_t lock;
	struct heap heap;
	const ctfkit_dict **dicts; /* by image, and then the outside parent's */
	struct speller speller;
};

/* Runs `work`, which may allocate, with the file to itself. */
ctfkit_error *file_attempt(ctfkit_file *file, api_work *work, void *context);
