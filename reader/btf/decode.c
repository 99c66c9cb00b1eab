#include "reader/btf/decode.h"

#include <inttypes.h>

#include "common/lower/lower.h"
#include "reader/parent.h"

struct decoding {
	struct dictionary *dict;
	const struct strings *strings;
	struct name_tape *names;
	const type_id *real_ids; /* by the outline's ids, if it is replaced by the real base */
	type_id void_type;
	struct map slices;  /* by base and width */
	struct map symbols; /* a record's id to 1 + its index among the described */
	btf_id current;
	bool has_failed;
	struct error *err; /* holds the first fault */
	/* Signs that the base is another's: see check_own_strings(). */
	bool cites_first_string, cites_inside_string;
};

/* In split BTF, a reference that leads nowhere more likely means a wrong base than damage. */
static void fail(struct decoding *decoding, const char *fault, uint32_t number)
{
	const struct dictionary *dict = decoding->dict, *base = dict->split_from;

	if (decoding->has_failed)
		return;
	decoding->has_failed = true;
	error_format(decoding->err, "type %" PRIu32 " %s %" PRIu32, decoding->current, fault,
		     number);
	if (!base || base->file == dict->file) {
		error_prepend(decoding->err, "damaged BTF");
		return;
	}
	error_prepend(decoding->err, "it is damaged, or was not split from %s",
		      base->file->file.path);
	decoding->err->code = ERROR_WRONG_PARENT;
}

static string_id name_at(struct decoding *decoding, uint32_t offset)
{
	if (!offset)
		return NO_NAME;
	const char *text = btf_string(decoding->dict, offset);
	const size_t first = btf_first_string(decoding->dict);

	if (!text) {
		fail(decoding, "has a name outside the string table, at", offset);
		return NO_NAME;
	}
	decoding->cites_first_string |= offset == first;
	decoding->cites_inside_string |= offset > first && text[-1];
	return name_tape_intern(decoding->names, decoding->strings, text, strlen(text) + 1);
}

static type_id add_type(const struct decoding *decoding, struct type type)
{
	return dictionary_own_id(decoding->dict, graph_add(&decoding->dict->graph, type));
}

/* Void if there is no such record. */
static struct btf_record look_up(struct decoding *decoding, btf_id id)
{
	if (id <= decoding->dict->id_base + decoding->dict->type_count)
		return btf_record(decoding->dict, id);
	fail(decoding, "cites the missing type", id);
	return (struct btf_record){0};
}

static type_id cite(struct decoding *decoding, btf_id id)
{
	const struct dictionary *dict = decoding->dict;
	const struct btf_record record = look_up(decoding, id);

	if (!record.id && !decoding->void_type)
		decoding->void_type = add_type(
			decoding, (struct type){.kind = KIND_INTEGER,
						.name = string_intern(decoding->strings, "void"),
						.encoding = INTEGER_SIGNED});
	if (!record.id)
		return decoding->void_type;
	if (id > dict->id_base)
		return btf_is_type(&record) ? dictionary_own_id(dict, id - dict->id_base) : NO_TYPE;
	if (!btf_is_type(&record))
		fail(decoding, "takes for a type the base's record", id);
	return decoding->real_ids ? decoding->real_ids[id] : id;
}

static type_id slice_of(struct decoding *decoding, type_id base, uint32_t bits)
{
	type_id *slice = map_at(&decoding->slices, map_pair(base, bits));

	if (!*slice)
		*slice = add_type(decoding, (struct type){.kind = KIND_SLICE,
							  .ref = base,
							  .size = slice_size(bits),
							  .bits = (uint16_t)bits});
	return *slice;
}

static void add_member(const struct decoding *decoding, struct type *type, struct member member)
{
	struct graph *graph = &decoding->dict->graph;

	if (!type->count++)
		type->first = graph->members.count;
	vec_push(&graph->members, member);
}

static void read_entries(struct decoding *decoding, const struct btf_record *record,
			 struct type *type)
{
	for (uint32_t i = 0; i < record->count; i++) {
		const struct btf_entry entry = btf_entry(record, i);
		struct member member = {entry.value, name_at(decoding, entry.name), NO_TYPE};

		if (type->kind == KIND_FUNCTION && !entry.type && i + 1 == record->count) {
			type->flags = TYPE_VARIADIC;
			return;
		}
		if (type->kind != KIND_ENUM)
			member.type = cite(decoding, entry.type);
		else if (record->flag && (int64_t)entry.value < 0)
			type->encoding = INTEGER_SIGNED;
		if (entry.size)
			member.type = slice_of(decoding, member.type, entry.size);
		add_member(decoding, type, member);
	}
}

static uint8_t float_encoding(uint32_t size, const char *name)
{
	if (size > 8 || strstr(name, "long double"))
		return FLOAT_LONG_DOUBLE;
	return size == 2 ? FLOAT_HALF : size == 4 ? FLOAT_SINGLE : FLOAT_DOUBLE;
}

/* The model has a tag's text as the name of a member. */
static struct type read_tag(struct decoding *decoding, const struct btf_record *record,
			    type_id target)
{
	const uint32_t index = record->kind == BTF_DECL_TAG ? btf_data(record, 0) : 0;
	struct type type = {.kind = btf_kinds[record->kind].in_model, .ref = target};

	add_member(decoding, &type,
		   (struct member){index == UINT32_MAX ? TAG_ON_WHOLE : index,
				   name_at(decoding, record->name), NO_TYPE});
	return type;
}

static struct type read_type(struct decoding *decoding, const struct btf_record *record)
{
	const struct btf_kind_facts *facts = &btf_kinds[record->kind];
	struct type type = {.kind = facts->in_model,
			    .ref = facts->cites ? cite(decoding, record->word) : NO_TYPE};

	if (kind_is_annotation(type.kind))
		return read_tag(decoding, record, type.ref);
	type.name = name_at(decoding, record->name);
	if (type.kind <= KIND_FLOAT || kind_has_tag(type.kind))
		type.size = record->word;
	if (record->kind == BTF_INT) {
		const struct btf_integer integer = btf_integer(record);

		type.encoding = integer.encoding;
		type.bit_offset = integer.offset;
		type.bits = integer.bits;
	} else if (record->kind == BTF_FLOAT) {
		type.encoding =
			float_encoding(record->word, string_text(decoding->strings, type.name));
		type.bits = (uint16_t)(8 * record->word);
	} else if (record->kind == BTF_ARRAY) {
		type.ref = cite(decoding, btf_data(record, 0));
		add_member(decoding, &type,
			   (struct member){.type = cite(decoding, btf_data(record, 1))});
		type.size = btf_data(record, 2);
	} else if (record->kind == BTF_FWD) {
		type.encoding = record->flag ? KIND_UNION : KIND_STRUCT;
	} else if (facts->words_per_entry) {
		read_entries(decoding, record, &type);
	}
	if (decoding->dict->image->is_outline && kind_has_tag(type.kind))
		type.visibility = HIDDEN;
	return type;
}

/* ---- Functions and variables ---- */

static void read_symbol(struct decoding *decoding, const struct btf_record *record)
{
	struct dictionary *dict = decoding->dict;
	const uint32_t linkage = btf_linkage(record);
	const bool is_function = record->kind == BTF_FUNC;
	const struct unit_symbol symbol = {.name = name_at(decoding, record->name),
					   .type = cite(decoding, record->word),
					   .kind = is_function ? SYMBOL_FUNCTION : SYMBOL_DATA,
					   .linkage = linkage == BTF_STATIC   ? LINKAGE_LOCAL
						      : linkage == BTF_GLOBAL ? LINKAGE_STRONG
									      : LINKAGE_DECLARED};

	if (is_function != (look_up(decoding, record->word).kind == BTF_FUNC_PROTO)) {
		if (is_function && record->word && record->word <= dict->id_base)
			fail(decoding, "takes for a prototype the base's record", record->word);
		return;
	}
	if (!symbol.name || !symbol.type)
		return;
	vec_push(&dict->symbols[symbol.kind], {symbol.name, symbol.type});
	vec_push(&dict->described, symbol);
	*map_at(&decoding->symbols, record->id) = dict->described.count;
}

/* NULL unless the record is one of the dictionary's own functions or variables. */
static struct unit_symbol *symbol_at(struct decoding *decoding, btf_id id)
{
	const uint32_t place = map_get(&decoding->symbols, look_up(decoding, id).id);

	return place ? &decoding->dict->described.items[place - 1] : NULL;
}

static void place_variables(struct decoding *decoding, const struct btf_record *record)
{
	const string_id section = name_at(decoding, record->name);

	for (uint32_t i = 0; i < record->count; i++) {
		const struct btf_entry entry = btf_entry(record, i);
		struct unit_symbol *symbol = symbol_at(decoding, entry.type);

		if (symbol) {
			symbol->section = section;
			symbol->address = entry.value;
			symbol->size = entry.size;
		}
	}
}

static void tag_symbol(struct decoding *decoding, const struct btf_record *record)
{
	struct unit_symbol *symbol = symbol_at(decoding, record->word);
	struct type tag = read_tag(decoding, record, symbol ? symbol->type : NO_TYPE);

	tag.encoding = TAG_ON_SYMBOL;
	if (symbol)
		symbol->type = add_type(decoding, tag);
}

/* ---- The whole ---- */

static bool tags_symbol(struct decoding *decoding, const struct btf_record *record)
{
	if (record->kind != BTF_DECL_TAG)
		return false;
	const struct btf_record target = look_up(decoding, record->word);

	return !btf_is_type(&target);
}

static void read_records(struct decoding *decoding)
{
	struct dictionary *dict = decoding->dict;
	VEC(btf_id) later = {0}; /* those that cite symbols, which may follow them */

	vec_extend(&dict->graph.types, (size_t)dict->type_count + 1);
	for (uint32_t index = 1; index <= dict->type_count; index++) {
		const struct btf_record record = btf_record(dict, dict->id_base + index);

		decoding->current = record.id;
		if (record.kind == BTF_FUNC || record.kind == BTF_VAR) {
			read_symbol(decoding, &record);
		} else if (record.kind == BTF_DATASEC || tags_symbol(decoding, &record)) {
			vec_push(&later, record.id);
		} else {
			const struct type type = read_type(decoding, &record);

			*graph_type(&dict->graph, index) = type;
		}
	}
	dict->citable_count = dict->graph.types.count - 1;
	EACH (id, &later) {
		const struct btf_record record = btf_record(dict, *id);

		decoding->current = *id;
		(record.kind == BTF_DATASEC ? place_variables : tag_symbol)(decoding, &record);
	}
	vec_free(&later);
}

/* Records do not state their length. `*last_name` is the highest offset of their names. */
static bool find_records(struct dictionary *dict, uint32_t *last_name, struct error *err)
{
	const struct bytes types = dict->image->sections[SECTION_TYPES];

	for (size_t at = 0; at < types.size; dict->type_count++) {
		const size_t left = types.size - at;
		const struct btf_record record =
			left < BTF_RECORD_SIZE
				? (struct btf_record){.kind = BTF_INT}
				: btf_read_record(types.data + at, dict->image->big_endian);

		if (!record.kind || record.kind >= BTF_KIND_COUNT)
			return error_set(
				err, "damaged BTF: record %" PRIu32 " is of the unknown kind %u",
				dict->type_count + 1, record.kind);
		if (btf_record_size(&record) > left)
			return error_set(
				err, "damaged BTF: record %" PRIu32 " runs past the type section",
				dict->type_count + 1);
		vec_push(&dict->record_places, (uint32_t)at);
		*last_name = MAX(*last_name, record.name);
		at += btf_record_size(&record);
	}
	return true;
}

/*
 * Nothing identifies a base. But if its strings are of another length, the child's own names all
 * shift, so that some start inside a string and none at the first.
 */
static bool check_own_strings(const struct decoding *decoding, struct error *err)
{
	const struct dictionary *base = decoding->dict->split_from;

	if (!base || decoding->cites_first_string || !decoding->cites_inside_string)
		return true;
	return error_raise(err, ERROR_WRONG_PARENT,
			   "its names start inside other names, so it was not split from %s",
			   base->image->member_name ? base->image->member_name
						    : base->file->file.path);
}

/* The base that was given in place of the dictionary's outline, or NULL. */
static const struct dictionary *real_base(const struct dictionary *dict)
{
	const struct outside_parent *given = dict->file->request.parent;

	return dict->split_from && dict->split_from->image->is_outline && given ? given->dict
										: NULL;
}

bool btf_decode(struct dictionary *dict, struct name_tape *names, struct error *err)
{
	struct decoding decoding = {
		.dict = dict, .strings = dict->file->request.strings, .names = names, .err = err};
	uint32_t last_name = 0;

	if (!find_records(dict, &last_name, err))
		return false;
	dict->is_child = dict->image->needs_parent ||
			 (dict->parent && last_name >= dict->image->sections[SECTION_STRINGS].size);
	if (dict->is_child && (!dict->parent || dict->parent->image->format != dict->image->format))
		return error_raise(err, ERROR_NO_PARENT,
				   "is split BTF, which cannot be read without its base");
	dict->split_from = dict->is_child ? dict->parent : NULL;
	dict->id_base = dict->is_child ? dict->parent->type_count : 0;
	dict->is_indexed[SYMBOL_DATA] = dict->is_indexed[SYMBOL_FUNCTION] = true;
	SCOPED type_id *real_ids = real_base(dict) ? NEW(type_id, (size_t)dict->id_base + 1) : NULL;

	if (real_ids) {
		dict->parent = real_base(dict);
		if (!btf_match_outline(dict, dict->parent, real_ids, err))
			return false;
	}
	decoding.real_ids = real_ids;
	read_records(&decoding);
	map_free(&decoding.slices);
	map_free(&decoding.symbols);
	return !decoding.has_failed && check_own_strings(&decoding, err);
}
