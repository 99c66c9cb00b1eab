#include "inspect/listing/dump_json.h"

#include "inspect/core/json.h"
#include "inspect/core/records.h"
#include "inspect/listing/native.h"

struct dumper {
	const struct input *input;
	struct json *json;
	const uint64_t *sizes;
};

static void put_name(const struct dumper *dumper, const char *key, string_id name)
{
	json_name(dumper->json, key, string_text(dumper->input->strings, name));
}

static void put_id(const struct dumper *dumper, const char *key, type_id id)
{
	json_unsigned(dumper->json, key, input_file_id(dumper->input, id));
}

static void put_signature(const struct dumper *dumper, const struct type *function)
{
	put_id(dumper, "returns", function->ref);
	json_array(dumper->json, "parameters");
	for (uint32_t i = 0; i < function->count; i++)
		put_id(dumper, NULL, graph_members(&dumper->input->graph, function)[i].type);
	json_close(dumper->json);
	json_bool(dumper->json, "variadic", function->flags & TYPE_VARIADIC);
}

static void put_members(const struct dumper *dumper, const struct type *type)
{
	struct json *json = dumper->json;

	json_array(json, type->kind == KIND_ENUM ? "enumerators" : "members");
	for (uint32_t i = 0; i < type->count; i++) {
		const struct member *member = &graph_members(&dumper->input->graph, type)[i];

		json_object(json, NULL);
		put_name(dumper, "name", member->name);
		if (type->kind == KIND_ENUM) {
			json_signed(json, "value", (int64_t)member->value);
		} else {
			put_id(dumper, "type", member->type);
			json_unsigned(json, "bit_offset", member->value);
		}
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
		put_id(dumper, "index", graph_members(&dumper->input->graph, type)->type);
		json_unsigned(json, "count", type->size);
	}
	if (is_number || type->kind == KIND_SLICE) {
		json_unsigned(json, "bit_offset", type->bit_offset);
		json_unsigned(json, "bits", type->bits);
	}
}

static void put_types(const struct dumper *dumper, const struct input_dict *dict)
{
	struct json *json = dumper->json;

	json_array(json, "types");
	for (type_id id = dict->base + 1; id <= dict->base + dict->read->type_count; id++) {
		const struct type *type = graph_type(&dumper->input->graph, id);

		json_object(json, NULL);
		put_id(dumper, "id", id);
		json_text(json, "kind", kind_name(type->kind));
		put_name(dumper, "name", type->name);
		json_bool(json, "root", type->visibility != HIDDEN);
		json_unsigned(json, "size", dumper->sizes[id]);
		put_details(dumper, type);
		json_close(json);
	}
	json_close(json);
}

static void put_symbols(const struct dumper *dumper, const char *key, const symbol_list *symbols)
{
	struct json *json = dumper->json;

	json_array(json, key);
	EACH (symbol, symbols) {
		const struct type *type = graph_type(&dumper->input->graph, symbol->type);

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

static void put_header(const struct dumper *dumper, const struct input_dict *joined)
{
	const struct dictionary *dict = joined->read;
	const struct dict_image *image = dict->image;
	struct json *json = dumper->json;

	put_name(dumper, "member",
		 image->member_name || dumper->input->is_library ? joined->name : NO_NAME);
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
	const struct record_survey survey = records_survey(dict);

	json_object(json, "bytes");
	json_unsigned(json, "stored", dict->image->stored.size);
	json_unsigned(json, "header", dict->image->header_size);
	json_object(json, "sections");
	for (enum section section = 0; section < SECTION_COUNT; section++)
		json_unsigned(json, section_name(section), dict->image->sections[section].size);
	json_close(json);
	json_object(json, "kinds");
	for (enum type_kind kind = 0; kind < CTF_KIND_COUNT; kind++)
		json_unsigned(json, kind_name(kind), survey.bytes[kind]);
	json_close(json);
	json_close(json);
}

static void put_dict(const struct dumper *dumper, const struct input_dict *dict, unsigned parts)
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

void dump_json(FILE *out, const struct input *input, unsigned parts)
{
	SCOPED uint64_t *sizes = graph_sizes(&input->graph, input->pointer_size);
	struct json json = json_begin(out, 4);
	const struct dumper dumper = {input, &json, sizes};

	json_text(&json, "file", input->path);
	json_bool(&json, "archive", input->has_archive);
	json_unsigned(&json, "pointer_size", input->pointer_size);
	json_array(&json, "dictionaries");
	EACH (dict, &input->dicts)
		if (dict->is_selected)
			put_dict(&dumper, dict, parts);
	json_close(&json);
	json_close(&json);
}
