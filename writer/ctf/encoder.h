/* What the parts of one dictionary's encoding share. */
#pragma once

#include "common/format/ctf.h"
#include "writer/ctf/slots.h"
#include "writer/ctf/string_table.h"
#include "writer/writer.h"

/* The same for all of a family's dictionaries. */
struct encoding {
	const struct write_request *request;
	const struct family *family;
	const struct ctf_version *ctf;
	struct slots slots;
	struct map dynamic_types;    /* see note_dynamic_types() */
	struct map external_strings; /* a name to its offset in .dynstr */
	bool is_dynamic;	     /* the slots are .dynsym's */
};

/* One worker's, for one dictionary after another. */
struct scratch {
	struct string_table strings;
	struct gauge gauge;
};

struct encoder {
	const struct encoding *encoding;
	const struct dict *dict;
	struct string_table *strings;
	struct gauge *gauge; /* of the family's graph */
	struct buffer body;
	uint32_t offsets[SECTION_COUNT];
	bool is_indexed[SYMBOL_KIND_COUNT];
};

static inline bool encoder_is_child(const struct encoder *encoder)
{
	return encoder->dict != encoder->encoding->family->dicts.items;
}

/* A child numbers its own types from 1 again, with the child bit set. */
static inline uint32_t encoder_id(const struct encoder *encoder, type_id id)
{
	const index_list *base_ids = &encoder->encoding->request->base_ids;

	if (id < base_ids->count)
		return base_ids->items[id];
	if (id < encoder->dict->first || !encoder_is_child(encoder))
		return id;
	return (id - encoder->dict->first + 1) | encoder->encoding->ctf->child_bit;
}

static inline void put_word(struct encoder *encoder, uint32_t word)
{
	buffer_uint(&encoder->body, word, encoder->encoding->ctf->word_size);
}

static inline void put_id(struct encoder *encoder, type_id id)
{
	put_word(encoder, encoder_id(encoder, id));
}

static inline void put_name(struct encoder *encoder, string_id name)
{
	buffer_u32(&encoder->body, string_table_reference(encoder->strings, name));
}

static inline void put_info(struct encoder *encoder, uint32_t kind, bool is_root, uint32_t count)
{
	const struct ctf_version *ctf = encoder->encoding->ctf;

	put_word(encoder, kind << ctf_kind_shift(ctf) | (is_root ? ctf_root_bit(ctf) : 0) | count);
}

static inline void begin_section(struct encoder *encoder, enum section section)
{
	encoder->offsets[section] = (uint32_t)encoder->body.size;
}

/* Each section is made in two steps, since the string table is sorted between them. */

/* Fails if the dialect cannot hold the dictionary's types. */
bool prepare_types(struct encoder *encoder, struct error *err);
void put_types(struct encoder *encoder);
/* A function's count of parameters as written, and the parameters; `...` is a last one of 0. */
uint32_t parameter_count(const struct type *function);
void put_parameters(struct encoder *encoder, const struct type *function);

/* For the default form of the tables, before any dictionary is encoded. */
void note_dynamic_types(struct encoding *encoding, const struct elf_section *dynsym);
/*
 * An unindexed table has no slot for an IFUNC or a thread-local. If the parent must have such a
 * table, this gives a child with no types that lists those exports by name. Its symbols may be
 * none.
 */
struct dict index_exports_without_slots(const struct encoding *encoding);
void prepare_gnu_symbols(struct encoder *encoder);
void put_gnu_symbols(struct encoder *encoder);

bool prepare_sun_symbols(struct encoder *encoder, struct error *err);
void put_sun_symbols(struct encoder *encoder);

/* The whole dictionary, compressed by `team`. */
bool encode_dict(const struct encoding *encoding, const struct dict *dict, struct scratch *scratch,
		 struct team team, struct buffer *out, struct error *err);

/* One bare dictionary, or an archive. */
bool ctf_encode(const struct write_request *request, const struct family *family,
		struct encoded *out, struct error *err);
