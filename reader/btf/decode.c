/* Decodes BTF. Unless the graph is compact, each record keeps its id, and symbols leave gaps. */
#include "reader/decoder.h"

#include <inttypes.h>

#include "common/lower/lower.h"
#include "reader/parent.h"

/* With a kind that is a constant, little is left of these functions: see read_records(). */
#define INLINED static inline __attribute__((always_inline))

struct decoding {
	struct dictionary *dict;
	const struct strings *strings;
	struct name_tape *names;
	struct bytes lent;	 /* the string table, if names stay in it */
	const type_id *real_ids; /* for those of a distilled base, if the real one is given */
	type_id void_type;
	struct map slices;  /* by base and width */
	struct map symbols; /* a record's id to 1 + its index among the described */
	/*
	 * Records that refer to symbols, which may follow them, and a compact graph's signatures.
	 */
	index_list later;
	btf_id current;
	const uint8_t *marks; /* by id, for a partial dictionary */
	bool skips_symbols, has_failed;
	struct error *err; /* holds the first fault */
	/* Signs that the base is another's: see check_own_strings(). */
	bool refers_to_first_string, refers_to_inside_string;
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

static string_id intern_name(struct decoding *decoding, uint32_t offset)
{
	if (!offset)
		return NO_NAME;
	const char *text = btf_string(decoding->dict, offset);
	const size_t first = btf_first_string(decoding->dict);

	if (!text) {
		fail(decoding, "has a name outside the string table, at", offset);
		return NO_NAME;
	}
	decoding->refers_to_first_string |= offset == first;
	decoding->refers_to_inside_string |= offset > first && text[-1];
	return name_tape_intern(decoding->names, decoding->strings, text, strlen(text) + 1);
}

static inline string_id name_at(struct decoding *decoding, uint32_t offset)
{
	if (offset >= decoding->lent.size)
		return intern_name(decoding, offset);
	return decoding->lent.data[offset] ? offset | BORROWED_NAME : NO_NAME;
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
	fail(decoding, "refers to the missing type", id);
	return (struct btf_record){0};
}

static type_id refer_to_other(struct decoding *decoding, btf_id id)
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
	if (id > dict->id_base && record.kind == BTF_FUNC_PROTO && !dict->is_partial) {
		vec_push(&decoding->later, id);
		return dict->record_types.items[id - 1] = add_type(decoding, (struct type){0});
	}
	if (id > dict->id_base)
		return NO_TYPE;
	if (!btf_is_type(&record))
		fail(decoding, "takes for a type the base's record", id);
	return decoding->real_ids ? decoding->real_ids[id] : id;
}

/* Nearly every id is that of one of the dictionary's own types. */
static inline type_id refer_to(struct decoding *decoding, btf_id id)
{
	const struct dictionary *dict = decoding->dict;
	const uint32_t index = id - dict->id_base - 1;
	const type_id own = id > dict->id_base && index < dict->type_count
				    ? dict->record_types.items[index]
				    : NO_TYPE;

	return own ? dictionary_own_id(dict, own) : refer_to_other(decoding, id);
}

static type_id shared_slice(struct decoding *decoding, type_id base, uint32_t bits)
{
	type_id *slice = map_at(&decoding->slices, map_pair(base, bits));

	if (!*slice)
		*slice = add_type(decoding, slice_of(base, (uint16_t)bits));
	return *slice;
}

/* Room for the type's members. Adding types does not move it. */
INLINED struct member *add_members(const struct decoding *decoding, struct type *type,
				   uint32_t count)
{
	struct graph *graph = &decoding->dict->graph;

	vec_reserve(&graph->members, (size_t)graph->members.count + count);
	type->first = count ? graph->members.count : 0;
	type->count = count;
	graph->members.count += count;
	return graph_members(graph, type);
}

INLINED void read_entries(struct decoding *decoding, const struct btf_record *record,
			  struct type *type)
{
	const bool is_variadic = type->kind == KIND_FUNCTION && record->count &&
				 !btf_entry(record, record->count - 1).type;
	struct member *members = add_members(decoding, type, record->count - is_variadic);
	uint64_t last_offset = 0;

	type->flags = is_variadic ? TYPE_VARIADIC : 0;
	if (is_variadic)
		name_at(decoding, btf_entry(record, type->count).name);
	for (uint32_t i = 0; i < type->count; i++) {
		const struct btf_entry entry = btf_entry(record, i);
		const string_id name = name_at(decoding, entry.name);
		const type_id id =
			type->kind == KIND_ENUM ? NO_TYPE : refer_to(decoding, entry.type);

		if (type->kind == KIND_ENUM && record->flag && (int64_t)entry.value < 0)
			type->encoding = INTEGER_SIGNED;
		if (type->kind == KIND_STRUCT && entry.value < last_offset)
			decoding->dict->has_unordered_members = true;
		last_offset = entry.value;
		members[i] =
			(struct member){entry.value, name,
					entry.size ? shared_slice(decoding, id, entry.size) : id};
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
	struct type type = {.kind = btf_kinds[record->kind].in_model,
			    .ref = target,
			    .flags = record->flag ? TYPE_ATTRIBUTE : 0};

	*add_members(decoding, &type, 1) =
		(struct member){index == UINT32_MAX ? TAG_ON_WHOLE : index,
				name_at(decoding, record->name), NO_TYPE};
	return type;
}

INLINED struct type read_type(struct decoding *decoding, const struct btf_record *record)
{
	const struct btf_kind_facts *facts = &btf_kinds[record->kind];
	struct type type = {.kind = facts->in_model,
			    .ref = facts->has_target ? refer_to(decoding, record->word) : NO_TYPE};

	if (kind_is_annotation(type.kind))
		return read_tag(decoding, record, type.ref);
	type.name = type.kind <= KIND_FLOAT ? intern_name(decoding, record->name)
					    : name_at(decoding, record->name);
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
		type.ref = refer_to(decoding, btf_data(record, 0));
		*add_members(decoding, &type, 1) =
			(struct member){.type = refer_to(decoding, btf_data(record, 1))};
		type.size = btf_data(record, 2);
	} else if (record->kind == BTF_FWD) {
		type.encoding = record->flag ? KIND_UNION : KIND_STRUCT;
	} else if (facts->words_per_entry) {
		read_entries(decoding, record, &type);
	}
	if (decoding->dict->image->is_distilled && kind_has_tag(type.kind))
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
					   .type = refer_to(decoding, record->word),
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
	const struct btf_record target = look_up(decoding, record->word);

	return !btf_is_type(&target);
}

INLINED void read_record(struct decoding *decoding, struct btf_record record, enum btf_kind kind)
{
	struct dictionary *dict = decoding->dict;
	const uint32_t index = record.id - dict->id_base;
	struct type type = {0};

	record.kind = kind;
	if (kind == BTF_DECL_TAG)
		vec_push(&dict->decl_tags, record.id);
	if (kind == BTF_FUNC || kind == BTF_VAR) {
		/* One that is not wanted is read only to say how it is damaged. */
		if (!decoding->skips_symbols || record.name >= decoding->lent.size ||
		    record.word > dict->type_count)
			read_symbol(decoding, &record);
	} else if (kind == BTF_DATASEC ||
		   (kind == BTF_DECL_TAG && tags_symbol(decoding, &record))) {
		vec_push(&decoding->later, record.id);
	} else if (kind != BTF_NEWER) {
		type = read_type(decoding, &record);
	}
	if (!dict->is_compact || dict->record_types.items[index - 1])
		type_store(graph_type(&dict->graph, dict->is_compact
							    ? dict->record_types.items[index - 1]
							    : index),
			   &type);
}

static void read_records(struct decoding *decoding)
{
	struct dictionary *dict = decoding->dict;

	vec_reserve(&dict->graph.members, dict->image->sections[SECTION_TYPES].size / 12);
	for (uint32_t index = 0; index < dict->type_count; index++) {
		const struct btf_record record = btf_own_record(dict, index);

		decoding->current = record.id;
		/* Nine in ten of a kernel's records are of the first four kinds. */
		if (record.kind == BTF_FUNC)
			read_record(decoding, record, BTF_FUNC);
		else if (record.kind == BTF_FUNC_PROTO && dict->is_compact)
			continue;
		else if (record.kind == BTF_FUNC_PROTO)
			read_record(decoding, record, BTF_FUNC_PROTO);
		else if (record.kind == BTF_PTR)
			read_record(decoding, record, BTF_PTR);
		else if (record.kind == BTF_STRUCT)
			read_record(decoding, record, BTF_STRUCT);
		else
			read_record(decoding, record, record.kind);
	}
	dict->referable_count = dict->graph.types.count - 1;
	for (uint32_t i = 0; i < decoding->later.count; i++) {
		const struct btf_record record = btf_record(dict, decoding->later.items[i]);

		decoding->current = record.id;
		if (record.kind == BTF_FUNC_PROTO)
			read_record(decoding, record, BTF_FUNC_PROTO);
		else
			(record.kind == BTF_DATASEC ? place_variables : tag_symbol)(decoding,
										    &record);
	}
	vec_free(&decoding->later);
}

/* Of a partial dictionary: those that have a place in the graph. */
static void read_chosen_records(struct decoding *decoding)
{
	struct dictionary *dict = decoding->dict;

	for (uint32_t index = 0; index < dict->type_count; index++) {
		if (!dict->record_types.items[index])
			continue;
		struct btf_record record = btf_own_record(dict, index);

		decoding->current = record.id;
		if (decoding->marks && decoding->marks[record.id] == AS_STUB)
			record.count = 0;
		read_record(decoding, record, record.kind);
	}
	dict->referable_count = UINT32_MAX; /* whatever is selected */
	vec_free(&decoding->later);
}

/* 0 unless a layout table gives it. Split BTF goes by its base's. */
static size_t size_of_newer(const struct dictionary *dict, const struct btf_record *record)
{
	const struct dict_image *image =
		dict->image->layout_table.size || !dict->parent ? dict->image : dict->parent->image;
	struct bytes row;

	if (!bytes_slice(image->layout_table,
			 (uint64_t)btf_kind_number(record->info) * BTF_LAYOUT_ROW_SIZE,
			 BTF_LAYOUT_ROW_SIZE, &row) ||
	    row.data[0] % 4 || row.data[1] % 4)
		return 0;
	return BTF_RECORD_SIZE + row.data[0] + (size_t)row.data[1] * record->count;
}

/* Records do not state their length. `*last_name` is the highest offset of their names. */
static bool find_records(struct dictionary *dict, uint32_t *last_name, struct error *err)
{
	const struct bytes types = dict->image->sections[SECTION_TYPES];
	const bool big_endian = dict->image->big_endian;
	/* The kinds, as bits, that get no place in a compact graph for now. */
	const uint32_t put_off = dict->is_partial
					 ? ~(1U << BTF_INT | 1U << BTF_FLOAT | 1U << BTF_ARRAY)
				 : dict->is_compact ? 1U << BTF_FUNC_PROTO
						    : 0;
	uint32_t count = 0, last = 0, last_type = 0;

	vec_reserve(&dict->record_places, types.size / BTF_RECORD_SIZE + 1);
	vec_reserve(&dict->record_types, types.size / BTF_RECORD_SIZE + 1);
	for (size_t at = 0; at < types.size; count++) {
		const size_t left = types.size - at;
		const struct btf_record record =
			left < BTF_RECORD_SIZE ? (struct btf_record){.kind = BTF_INT}
					       : btf_read_record(types.data + at, big_endian);

		const size_t size = record.kind == BTF_NEWER ? size_of_newer(dict, &record)
							     : btf_record_size(&record);

		if (!record.kind || !size)
			return error_set(
				err, "damaged BTF: record %" PRIu32 " is of the unknown kind %u",
				count + 1, btf_kind_number(record.info));
		dict->newer_count += record.kind == BTF_NEWER;
		if (size > left)
			return error_set(
				err, "damaged BTF: record %" PRIu32 " runs past the type section",
				count + 1);
		dict->record_places.items[count] = (uint32_t)at;
		const bool is_type = btf_is_type(&record) & !(put_off >> record.kind & 1);

		last_type += is_type | !put_off;
		dict->record_types.items[count] = is_type ? last_type : NO_TYPE;
		last = MAX(last, record.name);
		at += size;
	}
	dict->type_count = dict->record_places.count = dict->record_types.count = count;
	*last_name = last;
	/* What the file only implies, and what lowering adds, is little. */
	vec_reserve(&dict->graph.types, (size_t)last_type + last_type / 8 + 1);
	dict->graph.types.count = last_type + 1;
	return true;
}

/*
 * Other producers record no fingerprint of the base. But if its strings are of another length, the
 * child's own names all shift, so that some start inside a string and none at the first.
 */
static bool check_own_strings(const struct decoding *decoding, struct error *err)
{
	const struct dictionary *base = decoding->dict->split_from;

	if (!base || decoding->refers_to_first_string || !decoding->refers_to_inside_string)
		return true;
	return error_raise(err, ERROR_WRONG_PARENT,
			   "its names start inside other names, so it was not split from %s",
			   base->image->member_name ? base->image->member_name
						    : base->file->file.path);
}

/* The base that was given in place of the dictionary's distilled base, or NULL. */
static const struct dictionary *real_base(const struct dictionary *dict)
{
	const struct outside_parent *given = dict->file->request.parent;

	return dict->split_from && dict->split_from->image->is_distilled && given ? given->dict
										  : NULL;
}

static bool lacks_base(struct error *err)
{
	return error_raise(err, ERROR_NO_PARENT,
			   "is split BTF, which cannot be read without its base");
}

bool btf_decode(struct dictionary *dict, struct name_tape *names, struct error *err)
{
	struct decoding decoding = {.dict = dict,
				    .strings = dict->file->request.strings,
				    .names = names,
				    .skips_symbols = dict->file->request.skips_symbols,
				    .err = err};
	uint32_t last_name = 0;

	if (dictionary_lend_names(dict))
		decoding.lent = dict->image->sections[SECTION_STRINGS];
	const bool may_renumber = decoding.lent.size && !dict->image->needs_parent;

	dict->is_partial = may_renumber && dict->file->request.is_for_selection;
	dict->is_compact = dict->is_partial || (may_renumber && dict->file->request.may_renumber);
	if (dict->image->needs_parent && !dict->parent)
		return lacks_base(err);
	if (!find_records(dict, &last_name, err))
		return false;
	dict->is_child = dict->image->needs_parent ||
			 (dict->parent && last_name >= dict->image->sections[SECTION_STRINGS].size);
	if (dict->is_child && dict->parent->image->format != dict->image->format)
		return lacks_base(err);
	dict->split_from = dict->is_child ? dict->parent : NULL;
	dict->id_base = dict->is_child ? dict->parent->type_count : 0;
	dict->is_indexed[SYMBOL_DATA] = dict->is_indexed[SYMBOL_FUNCTION] = true;
	SCOPED type_id *real_ids = real_base(dict) ? NEW(type_id, (size_t)dict->id_base + 1) : NULL;

	if (real_ids) {
		dict->parent = real_base(dict);
		if (!btf_match_distilled(dict, dict->parent, real_ids, err))
			return false;
	}
	decoding.real_ids = real_ids;
	(dict->is_partial ? read_chosen_records : read_records)(&decoding);
	map_free(&decoding.slices);
	map_free(&decoding.symbols);
	if (!decoding.has_failed && !dict->is_partial)
		mend_dimensions(dict);
	return !decoding.has_failed && check_own_strings(&decoding, err);
}

bool btf_decode_marked(struct dictionary *dict, const uint8_t *marks, struct error *err)
{
	struct decoding decoding = {.dict = dict,
				    .strings = dict->file->request.strings,
				    .lent = dict->image->sections[SECTION_STRINGS],
				    .marks = marks,
				    .skips_symbols = true,
				    .err = err};
	type_id last = 0;

	for (uint32_t index = 0; index < dict->type_count; index++)
		dict->record_types.items[index] = marks[index + 1] >= WHOLE ? ++last : NO_TYPE;
	graph_reset(&dict->graph);
	vec_extend(&dict->graph.types, (size_t)last + 1);
	read_chosen_records(&decoding);
	map_free(&decoding.slices);
	return !decoding.has_failed;
}
