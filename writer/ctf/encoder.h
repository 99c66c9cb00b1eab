/* What the parts of one dictionary's encoding share. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/map.h"
#include "common/base/parallel.h"
#include "common/base/string_pool.h"
#include "common/base/vec.h"
#include "common/elf/elf_file.h"
#include "common/format/ctf.h"
#include "common/model/family.h"
#include "common/model/settings.h"
#include "writer/writer.h"

/* ---- slots.c ---- */

/* An unindexed table has a slot for each symbol of its kind, in the order of an ELF table. */

struct slots {
	bool is_present;
	uint32_t counts[SYMBOL_KIND_COUNT];
	uint32_t
		undisputed[SYMBOL_KIND_COUNT]; /* how many come before the first that is disputed */
	struct symbol_index first;	       /* to an index in `all` */
	VEC(struct slot {
		uint32_t number;
		uint32_t next; /* two versions of a symbol may share name and address */
		uint8_t kind;
	}) all; /* item 0 ends a chain */
};

/* `table` may be NULL. */
bool slots_read(struct slots *slots, const struct elf *elf, const struct elf_section *table,
		const struct strings *strings, struct error *err);
void slots_free(struct slots *slots);

/* One more than the symbol's last slot, or 0 if it has none. */
uint32_t slots_end_of(const struct slots *slots, const struct dict_symbol *symbol);

/* The type in each of the first `count` slots of a kind. The caller frees the array. */
type_id *slots_fill(const struct slots *slots, const struct dict *dict, enum symbol_kind kind,
		    uint32_t count);

/* The table that a Sun dialect's slots follow and its section links to, or NULL. */
const struct elf_section *sun_symbol_order(const struct settings *settings, const struct elf *elf);

/* ---- string_table.c ---- */

/* A dictionary's string table: sorted, with each string once. */

/* Zero it before its first use; it can then serve one dictionary after another. */
struct string_table {
	const struct strings *strings;
	VEC(string_id) names; /* in order once sorted */
	VEC(struct string_place {
		uint32_t rank; /* 1 + its index in `names`; 0 if absent */
		uint32_t reference;
	}) places;	    /* by id */
	struct buffer text; /* once sorted */
};

void string_table_reset(struct string_table *table, const struct strings *strings);
void string_table_free(struct string_table *table);

static inline void string_table_add(struct string_table *table, string_id name)
{
	if (name >= table->places.count)
		vec_extend(&table->places, strings_count(table->strings));
	if (name && !table->places.items[name].rank) {
		vec_push(&table->names, name);
		table->places.items[name].rank = table->names.count;
	}
}

/*
 * Gives each name its reference. One that `external` maps to an offset is referenced there, unless
 * it is one of the `pinned_count` first that were added.
 */
void string_table_sort(struct string_table *table, const struct map *external,
		       uint32_t pinned_count);

static inline uint32_t string_table_reference(const struct string_table *table, string_id name)
{
	return table->places.items[name].reference;
}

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
