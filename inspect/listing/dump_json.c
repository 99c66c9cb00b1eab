#include "inspect/listing/listing.h"

#include "inspect/core/json.h"
#include "inspect/core/records.h"

struct dumper {
	const struct types *types;
	struct json *json;
	const struct layout *layout;
};

static void put_name(const struct dumper *dumper, const char *key, string_id name)
{
	json_name(dumper->json, key, string_text(dumper->types->strings, name));
}

static void put_id(const struct dumper *dumper, const char *key, type_id id)
{
	json_unsigned(dumper->json, key, types_file_id(dumper->types, id));
}

static void put_signature(const struct dumper *dumper, const struct type *function)
{
	put_id(dumper, "returns", function->ref);
	json_array(dumper->json, "parameters");
	for (uint32_t i = 0; i < function->count; i++)
		put_id(dumper, NULL, graph_members(&dumper->types->graph, function)[i].type);
	json_close(dumper->json);
	if (dumper->types->format->keeps.parameter_names) {
		json_array(dumper->json, "parameter_names");
		for (uint32_t i = 0; i < function->count; i++)
			put_name(dumper, NULL,
				 graph_members(&dumper->types->graph, function)[i].name);
		json_close(dumper->json);
	}
	json_bool(dumper->json, "variadic", function->flags & TYPE_VARIADIC);
}

/* In BTF it is the member that has a bit-field's width, and no record stands for the slice. */
static void put_place(const struct dumper *dumper, const struct member *member)
{
	const struct type *type = graph_type(&dumper->types->graph, member->type);
	const bool has_width =
		type->kind == KIND_SLICE && !types_file_id(dumper->types, member->type);

	put_id(dumper, "type", has_width ? type->ref : member->type);
	json_unsigned(dumper->json, "bit_offset", member->value);
	if (has_width)
		json_unsigned(dumper->json, "bits", type->bits);
}

static void put_members(const struct dumper *dumper, const struct type *type)
{
	struct json *json = dumper->json;

	json_array(json, type->kind == KIND_ENUM ? "enumerators" : "members");
	for (uint32_t i = 0; i < type->count; i++) {
		const struct member *member = &graph_members(&dumper->types->graph, type)[i];

		json_object(json, NULL);
		put_name(dumper, "name", member->name);
		if (type->kind != KIND_ENUM)
			put_place(dumper, member);
		else
			json_number(json, "value", member->value,
				    type->encoding ||
					    !dumper->types->format->keeps.wide_enumerators);
		json_close(json);
	}
	json_close(json);
}

static void put_details(const struct dumper *dumper, const struct type *type)
{
	struct json *json = dumper->json;
	const bool is_number = type->kind == KIND_INTEGER || type->kind == KIND_FLOAT;

	if (kind_has_tag(type->kind))
		put_members(dumper, type);
	else if (type->kind == KIND_FUNCTION)
		put_signature(dumper, type);
	else if (type->kind == KIND_FORWARD)
		json_text(json, "tag",
			  kind_has_tag(type->encoding) ? kind_name(type->encoding) : NULL);
	else if (is_number)
		json_unsigned(json, "encoding", type->encoding);
	else if (type->kind != KIND_UNKNOWN)
		put_id(dumper, "type", type->ref);
	if (type->kind == KIND_ARRAY) {
		put_id(dumper, "index", graph_members(&dumper->types->graph, type)->type);
		json_unsigned(json, "count", type->size);
	}
	if (is_number || type->kind == KIND_SLICE) {
		json_unsigned(json, "bit_offset", type->bit_offset);
		json_unsigned(json, "bits", type->bits);
	}
}

/* The kinds that only BTF has. */
static void put_record(struct json *json, const struct btf_record *record)
{
	if (record->kind != BTF_DATASEC)
		json_unsigned(json, "type", record->word);
	if (record->kind == BTF_FUNC || record->kind == BTF_VAR)
		json_text(json, "linkage", linkage_name(record));
	if (record->kind == BTF_DECL_TAG)
		json_signed(json, "index", (int32_t)btf_data(record, 0));
	if (record->kind == BTF_DECL_TAG || record->kind == BTF_TYPE_TAG)
		json_bool(json, "attribute", record->flag);
	if (record->kind != BTF_DATASEC)
		return;
	json_array(json, "entries");
	for (uint32_t i = 0; i < record->count; i++) {
		const struct btf_entry entry = btf_entry(record, i);

		json_object(json, NULL);
		json_unsigned(json, "type", entry.type);
		json_unsigned(json, "offset", entry.value);
		json_unsigned(json, "size", entry.size);
		json_close(json);
	}
	json_close(json);
}

static void put_type(const struct dumper *dumper, const struct types_dict *dict, uint32_t index)
{
	struct json *json = dumper->json;
	const type_id id = dict->base + index;
	const struct type *type = graph_type(&dumper->types->graph, id);
	const record_kind kind = records_kind(dict->read, index);
	const bool is_in_ctf = kind < CTF_KIND_COUNT;
	const struct btf_record record =
		is_in_ctf ? (struct btf_record){0}
			  : btf_record(dict->read, dict->read->id_base + index);

	json_object(json, NULL);
	put_id(dumper, "id", id);
	json_text(json, "kind", record_kind_name(kind));
	if (is_in_ctf)
		put_name(dumper, "name", type->name);
	else
		json_name(json, "name", record.name ? btf_string(dict->read, record.name) : "");
	json_bool(json, "root", type->visibility != HIDDEN);
	json_unsigned(json, "size",
		      kind == RECORD_DATASEC  ? record.word
		      : kind == KIND_DECL_TAG ? 0
					      : layout_size(dumper->layout, id));
	if (is_in_ctf)
		put_details(dumper, type);
	else
		put_record(json, &record);
	json_close(json);
}

static void put_types(const struct dumper *dumper, const struct types_dict *dict)
{
	struct json *json = dumper->json;

	json_array(json, "types");
	for (uint32_t index = 1; index <= dict->read->type_count; index++)
		put_type(dumper, dict, index);
	json_close(json);
}

static void put_symbols(const struct dumper *dumper, const char *key, const symbol_list *symbols)
{
	struct json *json = dumper->json;

	json_array(json, key);
	EACH (symbol, symbols) {
		const struct type *type = graph_type(&dumper->types->graph, symbol->type);

		json_object(json, NULL);
		put_name(dumper, "name", symbol->name);
		if (symbol->entry)
			json_unsigned(json, "symbol", symbol->entry->index);
		put_id(dumper, "type", symbol->type);
		if (type->kind == KIND_FUNCTION)
			put_signature(dumper, type);
		json_close(json);
	}
	json_close(json);
}

static void put_header(const struct dumper *dumper, const struct types_dict *joined)
{
	const struct dictionary *dict = joined->read;
	const struct dict_image *image = dict->image;
	struct json *json = dumper->json;

	put_name(dumper, "member",
		 image->member_name || dumper->types->is_library ? joined->name : NO_NAME);
	json_text(json, "dialect", image->format->name);
	json_unsigned(json, "version", image->version);
	json_unsigned(json, "flags", image->flags);
	json_text(json, "byte_order", image->big_endian ? "big" : "little");
	json_bool(json, "child", dict->is_child);
	put_name(dumper, "parent_name", dict->parent_name);
	put_name(dumper, "parent_label", dict->parent_label);
	put_name(dumper, "unit", dict->unit_name);
}

static void put_labels(const struct dumper *dumper, const struct dictionary *dict)
{
	json_array(dumper->json, "labels");
	EACH (label, &dict->labels) {
		json_object(dumper->json, NULL);
		put_name(dumper, "name", label->name);
		json_unsigned(dumper->json, "last_type", label->type);
		json_close(dumper->json);
	}
	json_close(dumper->json);
}

static void put_strings(struct json *json, struct bytes table)
{
	const char *text;

	json_array(json, "strings");
	for (size_t at = 0; (text = bytes_string(table, at)); at += strlen(text) + 1)
		json_text(json, NULL, text);
	json_close(json);
}

static void put_sizes(struct json *json, const struct dictionary *dict)
{
	const struct record_bytes bytes = records_measure(dict);

	json_object(json, "bytes");
	json_unsigned(json, "stored", dict->image->stored.size);
	json_unsigned(json, "header", dict->image->header_size);
	json_object(json, "sections");
	for (enum section section = 0; section < SECTION_COUNT; section++)
		json_unsigned(json, section_name(section), dict->image->sections[section].size);
	json_close(json);
	json_object(json, "kinds");
	for (record_kind kind = 0; kind < RECORD_KIND_COUNT; kind++)
		if (records_count_kind(dict, kind))
			json_unsigned(json, record_kind_name(kind), bytes.by_kind[kind]);
	json_close(json);
	json_close(json);
}

static void put_dict(const struct dumper *dumper, const struct types_dict *dict, unsigned parts)
{
	json_object(dumper->json, NULL);
	put_header(dumper, dict);
	if (parts & PART_LABELS)
		put_labels(dumper, dict->read);
	if (parts & PART_OBJECTS) {
		put_symbols(dumper, "objects", &dict->tables[TABLE_OBJECTS]);
		put_symbols(dumper, "variables", &dict->tables[TABLE_VARIABLES]);
	}
	if (parts & PART_FUNCTIONS)
		put_symbols(dumper, "functions", &dict->tables[TABLE_FUNCTIONS]);
	if (parts & PART_TYPES)
		put_types(dumper, dict);
	if (parts & PART_STRINGS)
		put_strings(dumper->json, dict->read->image->sections[SECTION_STRINGS]);
	if (parts & (PART_STATISTICS | PART_SIZES))
		put_sizes(dumper->json, dict->read);
	json_close(dumper->json);
}

void dump_json(FILE *out, const struct types *types, unsigned parts)
{
	struct layout layout = {.graph = &types->graph, .pointer_size = types->pointer_size};
	struct json json = json_begin(out, 4);
	const struct dumper dumper = {types, &json, &layout};

	layout_measure(&layout);
	json_text(&json, "file", types->path);
	json_bool(&json, "archive", types->has_archive);
	json_unsigned(&json, "pointer_size", types->pointer_size);
	json_array(&json, "dictionaries");
	EACH (dict, &types->dicts)
		if (dict->is_selected)
			put_dict(&dumper, dict, parts);
	json_close(&json);
	json_close(&json);
	layout_free(&layout);
}
