/* Decodes one dictionary of CTF, in any version. */
#include <inttypes.h>

#include "reader/decoder.h"
#include "reader/symbols.h"

struct decoding {
	struct dictionary *dict;
	uint32_t lent_size; /* of the string table, if names stay in it */
	const struct ctf_version *ctf;
	const struct strings *strings;
	struct name_tape *names;
	struct bytes internal, external; /* string tables */
	bool has_bad_name, uses_external;
	uint32_t bad_name;
	bool has_huge_arrays;
	/* The largest ids referenced, so that all can be checked once the types are counted. */
	uint32_t largest_plain, largest_child;
};

static struct cursor open_section(const struct decoding *decoder, enum section section)
{
	const struct dict_image *image = decoder->dict->image;

	return cursor_over(image->sections[section], image->big_endian);
}

/* The rest of the table from there on. Its start is "" for no name, and for a bad one. */
static inline struct bytes text_at(struct decoding *decoder, uint32_t reference)
{
	const struct bytes table =
		reference & EXTERNAL_STRING ? decoder->external : decoder->internal;
	const uint32_t offset = reference & ~EXTERNAL_STRING;

	decoder->uses_external |= reference & EXTERNAL_STRING;
	if (reference && bytes_string(table, offset))
		return (struct bytes){table.data + offset, table.size - offset};
	if (reference) {
		decoder->has_bad_name = true;
		decoder->bad_name = reference;
	}
	return (struct bytes){(const uint8_t *)"", 1};
}

static inline string_id name_along(struct decoding *decoder, struct name_tape *tape,
				   uint32_t reference)
{
	if (!reference)
		return NO_NAME;
	const struct bytes text = text_at(decoder, reference);

	return name_tape_intern(tape, decoder->strings, (const char *)text.data, text.size);
}

/* For the names of members, tags and typedefs, which are nearly all, and which come in runs. */
static inline string_id common_name(struct decoding *decoder, uint32_t reference)
{
	if (reference < decoder->lent_size)
		return reference && decoder->internal.data[reference] ? reference | BORROWED_NAME
								      : NO_NAME;
	return name_along(decoder, decoder->names, reference);
}

/* Symbols' names come in no order that a tape could follow. */
static string_id symbol_name(struct decoding *decoder, uint32_t reference)
{
	return decoder->lent_size ? common_name(decoder, reference)
				  : name_along(decoder, NULL, reference);
}

static string_id name_at(struct decoding *decoder, uint32_t reference)
{
	return name_along(decoder, NULL, reference);
}

static inline type_id refer_to(struct decoding *decoder, uint32_t id)
{
	const uint32_t child_bit = decoder->ctf->child_bit;

	if (id < child_bit) {
		decoder->largest_plain = MAX(decoder->largest_plain, id);
		return id;
	}
	/* The first child id is child_bit + 1; child_bit itself is no type. */
	decoder->largest_child =
		MAX(decoder->largest_child, id == child_bit ? UINT32_MAX : id - child_bit);
	return (id - child_bit) | CHILD_TYPE;
}

static inline uint32_t read_word(const struct decoding *decoder, struct cursor *in)
{
	return decoder->ctf->word_size == 4 ? cursor_u32(in) : cursor_u16(in);
}

static inline type_id read_id(struct decoding *decoder, struct cursor *in)
{
	return refer_to(decoder, read_word(decoder, in));
}

/* NULL if the bytes left cannot hold that many. */
static struct member *add_members(struct decoding *decoder, struct cursor *in, struct type *type,
				  uint32_t count, size_t least_size)
{
	struct graph *graph = &decoder->dict->graph;

	if (count * least_size > cursor_left(in)) {
		cursor_skip(in, SIZE_MAX);
		return NULL;
	}
	type->first = count ? graph->members.count : 0;
	type->count = count;
	vec_reserve(&graph->members, (size_t)graph->members.count + count);
	graph->members.count += count;
	return graph_members(graph, type);
}

static void read_parameters(struct decoding *decoder, struct cursor *in, struct type *type,
			    uint32_t count)
{
	struct member *members = add_members(decoder, in, type, count, decoder->ctf->word_size);

	for (uint32_t i = 0; i < type->count; i++)
		members[i] = (struct member){.type = read_id(decoder, in)};
	if (type->count && members[type->count - 1].type == NO_TYPE) {
		type->flags |= TYPE_VARIADIC;
		type->count--;
	}
}

static uint64_t read_member_place(struct decoding *decoder, struct cursor *in, bool is_long,
				  type_id *type)
{
	const struct ctf_version *ctf = decoder->ctf;

	if (ctf->offset_before_type) {
		const uint64_t first = cursor_u32(in);

		*type = refer_to(decoder, cursor_u32(in));
		return is_long ? first << 32 | cursor_u32(in) : first;
	}
	*type = read_id(decoder, in);
	if (!is_long)
		return read_word(decoder, in);
	cursor_skip(in, 4U - ctf->word_size);
	const uint64_t high = cursor_u32(in);

	return high << 32 | cursor_u32(in);
}

static inline struct member read_member(struct decoding *decoder, struct cursor *in, bool is_long)
{
	struct member member = {.name = common_name(decoder, cursor_u32(in))};

	member.value = read_member_place(decoder, in, is_long, &member.type);
	return member;
}

static inline struct member read_enumerator(struct decoding *decoder, struct cursor *in)
{
	const string_id name = common_name(decoder, cursor_u32(in));

	return (struct member){(uint64_t)(int64_t)(int32_t)cursor_u32(in), name, NO_TYPE};
}

static void read_members(struct decoding *decoder, struct cursor *in, struct type *type,
			 uint32_t count)
{
	const bool is_long = type->size >= decoder->ctf->long_struct_size;
	struct member *members = add_members(decoder, in, type, count, 8);
	uint64_t last_offset = 0;

	for (uint32_t i = 0; i < type->count; i++) {
		members[i] = read_member(decoder, in, is_long);
		decoder->dict->has_unordered_members |= members[i].value < last_offset;
		last_offset = members[i].value;
	}
}

static void read_enumerators(struct decoding *decoder, struct cursor *in, struct type *type,
			     uint32_t count)
{
	struct member *members = add_members(decoder, in, type, count, 8);

	for (uint32_t i = 0; i < type->count; i++)
		members[i] = read_enumerator(decoder, in);
}

/* A count beyond 32 bits is written as 0, with the size in bytes: see count_huge_arrays(). */
static void read_array(struct decoding *decoder, struct cursor *in, struct type *type)
{
	struct member *index = add_members(decoder, in, type, 1, 8);
	const uint64_t bytes = type->size;

	if (!index)
		return;
	type->ref = read_id(decoder, in);
	*index = (struct member){.type = read_id(decoder, in)};
	type->size = cursor_u32(in);
	if (!type->size && bytes > UINT32_MAX) {
		index->value = bytes;
		decoder->has_huge_arrays = true;
	}
}

static void read_encoding(struct cursor *in, struct type *type)
{
	const uint32_t word = cursor_u32(in);

	type->encoding = (uint8_t)(word >> 24);
	type->bit_offset = (uint8_t)(word >> 16);
	type->bits = (uint16_t)word;
}

static bool has_size(uint32_t kind)
{
	return kind == KIND_UNKNOWN || kind == KIND_INTEGER || kind == KIND_FLOAT ||
	       kind == KIND_ARRAY || kind == KIND_SLICE || kind_has_tag((uint8_t)kind);
}

static void read_type_data(struct decoding *decoder, struct cursor *in, struct type *type,
			   uint32_t count, uint32_t word)
{
	switch (type->kind) {
	case KIND_UNKNOWN:
		break;
	case KIND_INTEGER:
	case KIND_FLOAT:
		read_encoding(in, type); /* FreeBSD gives these a count of 1, which means nothing */
		break;
	case KIND_ARRAY:
		read_array(decoder, in, type);
		break;
	case KIND_FUNCTION:
		type->ref = refer_to(decoder, word);
		read_parameters(decoder, in, type, count);
		if (count % 2 && decoder->ctf->pads_parameters)
			read_word(decoder, in);
		break;
	case KIND_STRUCT:
	case KIND_UNION:
		read_members(decoder, in, type, count);
		break;
	case KIND_ENUM:
		read_enumerators(decoder, in, type, count);
		break;
	case KIND_FORWARD:
		type->encoding = (uint8_t)MIN(word, (uint32_t)UINT8_MAX);
		break;
	case KIND_SLICE:
		type->ref = read_id(decoder, in);
		type->bit_offset = cursor_u16(in);
		type->bits = cursor_u16(in);
		break;
	default:
		type->ref = refer_to(decoder, word);
	}
}

static inline string_id name_of_type(struct decoding *decoder, uint32_t kind, uint32_t reference)
{
	if (kind <= KIND_FLOAT)
		return name_at(decoder, reference);
	if (kind != KIND_FUNCTION || !decoder->names)
		return common_name(decoder, reference);
	/* GCC names a function's type after the function, which an import would drop. */
	text_at(decoder, reference);
	return NO_NAME;
}

static bool read_types(struct decoding *decoder, struct error *err)
{
	const struct ctf_version *ctf = decoder->ctf;
	struct graph *graph = &decoder->dict->graph;
	struct cursor in = open_section(decoder, SECTION_TYPES);

	/* Room that is never touched costs nothing, unlike what growing leaves behind. */
	if (decoder->lent_size) {
		vec_reserve(&graph->types, cursor_left(&in) / 12 + 1);
		vec_reserve(&graph->members, cursor_left(&in) / 4);
		/* About that much of each will be filled. */
		memory_prepare(graph->types.items, cursor_left(&in) * 3 / 4);
		memory_prepare(graph->members.items, cursor_left(&in));
	}
	while (cursor_left(&in)) {
		const size_t left = cursor_left(&in);
		const uint32_t reference = cursor_u32(&in);
		const uint32_t info = read_word(decoder, &in), word = read_word(decoder, &in);
		const uint32_t kind = info >> ctf_kind_shift(ctf);
		const string_id name = name_of_type(decoder, kind, reference);
		struct type *type = vec_add(&graph->types);

		*type = (struct type){.name = name,
				      .kind = (uint8_t)kind,
				      .visibility = info & ctf_root_bit(ctf) ? VISIBLE : HIDDEN,
				      .size = has_size(kind) ? word : 0};
		if (kind >= (ctf->has_indexes ? CTF_KIND_COUNT : KIND_SLICE))
			return error_set(err,
					 "damaged CTF: type %" PRIu32
					 " is of the unknown kind %" PRIu32,
					 graph->types.count - 1, kind);
		if (type->size == ctf_long_size(ctf)) {
			type->size = (uint64_t)cursor_u32(&in) << 32;
			type->size |= cursor_u32(&in);
		} else if (kind_is_record(type->kind) && type->size >= ctf->long_struct_size) {
			decoder->dict->has_long_members_after_short_size = true;
		}
		read_type_data(decoder, &in, type, info & ctf->max_members, word);
		if (in.overrun)
			return error_set(err,
					 "damaged CTF: type %" PRIu32 " runs past the type section",
					 graph->types.count - 1);
		decoder->dict->type_bytes[kind] += (uint32_t)(left - cursor_left(&in));
		decoder->dict->has_freebsd_marks |=
			kind >= KIND_INTEGER && kind <= KIND_ARRAY && (info & ctf->max_members);
	}
	decoder->dict->type_count = decoder->dict->referable_count = graph->types.count - 1;
	if (decoder->dict->type_count >= ctf->child_bit)
		return error_set(err,
				 "damaged CTF: %" PRIu32
				 " types are more than this version has ids for",
				 decoder->dict->type_count);
	return true;
}

/* Labels and variables. */
static bool read_pairs(struct decoding *decoder, enum section section, ctf_entries *entries,
		       struct error *err)
{
	struct cursor in = open_section(decoder, section);

	if (cursor_left(&in) % 8)
		return error_set(err, "damaged CTF: the %s section ends inside an entry",
				 section == SECTION_LABELS ? "label" : "variable");
	while (cursor_left(&in)) {
		const uint32_t reference = cursor_u32(&in);
		const string_id name =
			(section == SECTION_LABELS ? name_at : symbol_name)(decoder, reference);
		const uint32_t id = cursor_u32(&in);

		/* A label's id is a bound, not an edge, and may lie past the last type. */
		vec_push(entries, {name, section == SECTION_LABELS ? id : refer_to(decoder, id)});
	}
	return true;
}

static bool read_symbol_ids(struct decoding *decoder, enum symbol_kind kind, struct error *err)
{
	const bool is_data = kind == SYMBOL_DATA;
	struct cursor ids = open_section(decoder, is_data ? SECTION_OBJECTS : SECTION_FUNCTIONS);
	struct cursor names =
		open_section(decoder, is_data ? SECTION_OBJECT_INDEX : SECTION_FUNCTION_INDEX);
	const bool is_indexed = cursor_left(&names);

	if (cursor_left(&ids) % decoder->ctf->word_size ||
	    (is_indexed && cursor_left(&names) != cursor_left(&ids)))
		return error_set(err,
				 "damaged CTF: the %s section or its index is of the wrong length",
				 is_data ? "object" : "function");
	decoder->dict->is_indexed[kind] = is_indexed;
	while (cursor_left(&ids))
		vec_push(&decoder->dict->symbols[kind],
			 {is_indexed ? symbol_name(decoder, cursor_u32(&names)) : NO_NAME,
			  read_id(decoder, &ids)});
	return true;
}

/* Each slot is an info word, the result and the parameters, or a lone 0. */
static bool read_signatures(struct decoding *decoder, struct error *err)
{
	struct dictionary *dict = decoder->dict;
	struct cursor in = open_section(decoder, SECTION_FUNCTIONS);

	while (cursor_left(&in)) {
		const uint32_t info = read_word(decoder, &in);
		const uint32_t kind = info >> ctf_kind_shift(decoder->ctf);
		const uint32_t count = info & decoder->ctf->max_members;
		struct type type = {.kind = KIND_FUNCTION};
		type_id id = NO_TYPE;

		if (kind == KIND_FUNCTION) {
			dict->has_freebsd_marks |=
				dict->graph.types.count == dict->type_count + 1 &&
				(info & ctf_root_bit(decoder->ctf));
			type.ref = read_id(decoder, &in);
			read_parameters(decoder, &in, &type, count);
			id = dictionary_own_id(dict, graph_add(&dict->graph, type));
		}
		if (in.overrun || (!id && (kind != KIND_UNKNOWN || count)))
			return error_set(err,
					 "damaged CTF: function %" PRIu32 " has no valid signature",
					 dict->symbols[SYMBOL_FUNCTION].count);
		vec_push(&dict->symbols[SYMBOL_FUNCTION], {NO_NAME, id});
	}
	return true;
}

static bool check_references(const struct decoding *decoder, struct error *err)
{
	const struct dictionary *dict = decoder->dict;
	const struct dictionary *plain = dict->is_child ? dict->parent : dict;

	if (decoder->has_bad_name && (decoder->bad_name & EXTERNAL_STRING) &&
	    !decoder->external.size)
		return error_set(err,
				 "the CTF takes names from an ELF string table that is not there");
	if (decoder->has_bad_name)
		return error_set(
			err, "damaged CTF: the name at 0x%" PRIx32 " lies outside the string table",
			decoder->bad_name);
	if (decoder->largest_child > dict->type_count)
		return error_set(err, "damaged CTF: it refers to the missing type 0x%" PRIx32,
				 decoder->largest_child | decoder->ctf->child_bit);
	if (!plain || decoder->largest_plain <= plain->type_count)
		return true;
	if (!dict->is_child)
		return error_set(err, "damaged CTF: it refers to the missing type %" PRIu32,
				 decoder->largest_plain);
	return error_raise(err, ERROR_WRONG_PARENT,
			   "it refers to the missing type %" PRIu32
			   " of its parent, of which %s has %" PRIu32,
			   decoder->largest_plain, plain->file->file.path, plain->type_count);
}

/* The size of a complete type, by a short walk; 0 if unknown. Only 64-bit targets get here. */
static uint64_t element_size(const struct dictionary *dict, type_id id)
{
	uint64_t count = 1;

	for (int steps = 0; steps < 256 && id && dictionary_owner(dict, id); steps++) {
		const struct graph *graph = &dictionary_owner(dict, id)->graph;
		const struct type *type = graph_type(graph, id & ~CHILD_TYPE);

		if (type->kind == KIND_ARRAY && graph_members(graph, type)->value)
			return count * graph_members(graph, type)->value;
		if (type->kind == KIND_ARRAY)
			count *= type->size;
		else if (type->kind != KIND_TYPEDEF && !kind_is_qualifier(type->kind))
			return count * (type->kind == KIND_POINTER ? 8 : type->size);
		id = type->ref;
	}
	return 0;
}

static void count_huge_arrays(struct dictionary *dict)
{
	EACH (type, &dict->graph.types) {
		if (type->kind != KIND_ARRAY || type->size)
			continue;
		const uint64_t each = element_size(dict, type->ref);
		struct member *index = graph_members(&dict->graph, type);

		type->size = each ? index->value / each : 0;
		index->value = 0;
	}
}

bool ctf_decode(struct dictionary *dict, struct name_tape *names, struct error *err)
{
	const struct dict_image *image = dict->image;
	const struct elf_section *symtab = symbols_section(dict->file, image);
	const struct elf_section *external =
		symtab ? elf_section_at(&dict->file->elf, symtab->header.sh_link) : NULL;
	struct decoding decoder = {
		.dict = dict,
		.ctf = image->ctf,
		.strings = dict->file->request.strings,
		.names = names,
		.internal = image->sections[SECTION_STRINGS],
		.external = external ? external->bytes : (struct bytes){0},
	};
	const bool has_function_ids = image->ctf->has_indexes && (image->flags & FLAG_FUNCTION_IDS);

	decoder.lent_size = dictionary_lend_names(dict) ? (uint32_t)decoder.internal.size : 0;
	dict->parent_label = name_at(&decoder, image->parent_label);
	dict->parent_name = name_at(&decoder, image->parent_name);
	dict->unit_name = name_at(&decoder, image->unit_name);
	if (!read_types(&decoder, err) ||
	    !read_pairs(&decoder, SECTION_LABELS, &dict->labels, err) ||
	    !read_pairs(&decoder, SECTION_VARIABLES, &dict->variables, err) ||
	    !read_symbol_ids(&decoder, SYMBOL_DATA, err))
		return false;
	dict->is_child = dict->parent_name || decoder.largest_child;
	dict->id_base = dict->is_child ? image->ctf->child_bit : 0;
	if (!(has_function_ids ? read_symbol_ids(&decoder, SYMBOL_FUNCTION, err)
			       : read_signatures(&decoder, err)))
		return false;
	if (decoder.largest_child && !dict->is_child)
		decoder.largest_child = UINT32_MAX;
	if (!check_references(&decoder, err))
		return false;
	dict->uses_external_strings = decoder.uses_external;
	if (decoder.has_huge_arrays)
		count_huge_arrays(dict);
	mend_dimensions(dict);
	return true;
}
