/* What the parts of BTF's encoding share. */
#pragma once

#include "common/elf/linux.h"
#include "common/format/btf.h"
#include "writer/writer.h"

/* One whole file of BTF, being made. */
struct btf_blob {
	struct buffer records, text;
	btf_id last_id; /* counting those of its base */
	struct bytes base_text;
	bool has_searched;
	index_list offsets; /* by string id; 0 if it has none yet */
};

struct btf_encoder {
	const struct write_request *request;
	const struct graph *graph;
	const struct dict *dict;
	struct gauge gauge;
	struct btf_blob blob;
	btf_id *ids;	  /* by type; 0 for void and for what has no record */
	index_list order; /* the types that get records in `blob` */
};

/* ---- blob.c ---- */

void blob_begin(struct btf_blob *blob, bool big_endian);
/* Makes `blob` split, with a base of that many records and those strings, which must last. */
void blob_follow(struct btf_blob *blob, btf_id base_count, struct bytes base_text);
/* Tells it which of the pool's first strings the base has, if that is known. */
void blob_share(struct btf_blob *blob, table_strings shared, uint32_t sought_count);
/* Fails if it is beyond the format's limits. It frees the blob either way. */
bool blob_finish(struct btf_blob *blob, bool has_layout, struct buffer *out, struct error *err);

/* Where the text lies among the strings. */
uint32_t blob_text(struct btf_blob *blob, const struct strings *strings, string_id text);
/* The start of a record, which gets the next id. */
btf_id blob_record(struct btf_blob *blob, uint32_t name, enum btf_kind kind, bool flag,
		   uint32_t count, uint32_t size_or_type);

/* ---- types.c ---- */

bool btf_name_is_valid(const char *name);
/* Whether a type gets a record, rather than being spelled where it is referenced. */
bool btf_has_record(const struct type *type);
/* With `is_hollow`, a struct, union or enum has only its name and size. */
void btf_put_type(struct btf_encoder *encoder, struct btf_blob *blob, type_id id, bool is_hollow);
/* Another record of a function type, with these for its result and first parameters unless 0. */
btf_id btf_put_prototype(struct btf_encoder *encoder, type_id id,
			 const btf_id substitutes[ARENA_PARTS]);
/* Looks through slices and a symbol's tags. */
type_id btf_recorded_type(const struct graph *graph, type_id id);

/* ---- depth.c ---- */

/* Moves types later in `order` where the verifier would otherwise have to look too deep. */
void btf_limit_depth(struct btf_encoder *encoder);

/* ---- symbols.c ---- */

/* A split blob takes from its base only the strings that were interned before it searched. */
void btf_intern_symbol_words(const struct write_request *request);
void btf_put_symbols(struct btf_encoder *encoder);

/* ---- family.c ---- */

bool btf_encode(const struct write_request *request, const struct family *family,
		struct encoded *out, struct error *err);
