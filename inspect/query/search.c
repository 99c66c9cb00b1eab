#include "inspect/query/search.h"

#include <inttypes.h>

#include "inspect/core/records.h"
#include "inspect/core/spell.h"
#include "inspect/core/text.h"

enum { MAX_NESTING = 64, MAX_STEPS = 1 << 16 };

struct searcher {
	struct search search;
	const struct model *model;
	const struct strings *strings;
	struct speller speller;
	struct buffer path;
	const char *owner; /* the outermost type */
	uint32_t steps;
	bool *is_wanted; /* by type */
};

static struct searcher begin(const struct search *search)
{
	const struct model *model = search->model;

	return (struct searcher){
		.search = *search,
		.model = model,
		.strings = model->input->strings,
		.speller = {.graph = &model->graph, .strings = model->input->strings}};
}

static void end(struct searcher *searcher)
{
	speller_free(&searcher->speller);
	buffer_free(&searcher->path);
	free(searcher->is_wanted);
}

static bool want(struct searcher *searcher, const char *name, struct error *err)
{
	searcher->is_wanted = model_select(searcher->model, &name, 1, err);
	return searcher->is_wanted;
}

static const char *title_of(struct searcher *searcher, type_id id)
{
	return string_text(searcher->strings,
			   string_intern(searcher->strings, spell(&searcher->speller, id, "")));
}

/* The record that a tag or the typedef of an anonymous one names, or NULL. */
static const struct type *named_record(const struct model *model, type_id id)
{
	const struct type *type = model_type(model, id);
	const struct type *record =
		type->kind == KIND_TYPEDEF ? model_type(model, type->ref) : type;

	return type->name && kind_is_record(record->kind) && (record == type || !record->name) &&
			       input_owner(model->input, id)
		       ? record
		       : NULL;
}

static void extend_path(struct searcher *searcher, string_id name)
{
	text_append(&searcher->path, name && searcher->path.size ? "." : "");
	text_append(&searcher->path, text_shown(searcher->strings, name));
}

/* A field of no type is a hole. */
static void put_row(struct searcher *searcher, const struct field *field)
{
	struct json *json = searcher->search.json;
	const char *path = text_of(&searcher->path);
	const char *type = field->type ? spell(&searcher->speller, field->type, "") : NULL;

	if (json) {
		json_object(json, NULL);
		json_text(json, "in", searcher->owner);
		json_name(json, "member", path);
		json_text(json, "type", type);
		json_unsigned(json, "bit_offset", field->offset);
		json_unsigned(json, "bits", field->bits);
		json_close(json);
		return;
	}
	fprintf(searcher->search.out, "%s\t%s\t%" PRIu64, searcher->owner, *path ? path : "-",
		field->offset / 8);
	if (field->is_bit_field)
		fprintf(searcher->search.out, ":%" PRIu64 "\t%s:%" PRIu64 "\n", field->offset % 8,
			type ? type : "", field->bits);
	else
		fprintf(searcher->search.out, "\t%s\n", type ? type : "(padding)");
}

/* ---- The member at an offset ---- */

static bool is_flexible(const struct model *model, type_id id)
{
	return model_resolve(model, id)->kind == KIND_ARRAY && !model_resolve(model, id)->size;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_NESTING
static void find_bit(struct searcher *searcher, struct field outer, uint64_t bit, uint32_t depth)
{
	const struct model *model = searcher->model;
	const struct type *type = model_resolve(model, outer.type);
	const size_t length = searcher->path.size;
	const uint64_t each = type->kind == KIND_ARRAY ? bits_in(model->sizes[type->ref]) : 0;
	bool is_found = false;

	if (depth == MAX_NESTING || ++searcher->steps > MAX_STEPS ||
	    (!each && !kind_is_record(type->kind))) {
		put_row(searcher, &outer);
		return;
	}
	if (each) {
		const uint64_t index = (bit - outer.offset) / each;
		SCOPED char *subscript = text_format("[%" PRIu64 "]", index);

		text_append(&searcher->path, subscript);
		find_bit(searcher,
			 (struct field){.offset = outer.offset + index * each,
					.bits = each,
					.type = type->ref},
			 bit, depth + 1);
		searcher->path.size = length;
		return;
	}
	for (uint32_t i = 0; i < type->count && searcher->steps <= MAX_STEPS; i++) {
		struct field field = model_field(model, type, i);

		field.offset += outer.offset;
		if (field.offset >= bit + 8 ||
		    (field.offset + field.bits <= bit &&
		     !(i + 1 == type->count && is_flexible(model, field.type))))
			continue;
		is_found = true;
		extend_path(searcher, field.name);
		find_bit(searcher, field, MAX(bit, field.offset), depth + 1);
		searcher->path.size = length;
	}
	if (!is_found)
		put_row(searcher, &(struct field){.offset = bit, .bits = 8});
}

bool search_offset(const struct search *search, const char *name, uint64_t byte, struct error *err)
{
	struct searcher searcher = begin(search);
	const struct model *model = search->model;
	bool ok = want(&searcher, name, err);

	for (type_id id = 1; ok && id < model->graph.types.count; id++) {
		const struct type *type = model_resolve(model, id);
		const bool is_open =
			type->kind == KIND_STRUCT && type->count &&
			is_flexible(model, model_field(model, type, type->count - 1).type);

		if (!searcher.is_wanted[id] || (byte >= model->sizes[id] && !is_open) ||
		    (model->resolved[id] != id && searcher.is_wanted[model->resolved[id]]))
			continue;
		searcher.owner = title_of(&searcher, id);
		searcher.steps = 0;
		find_bit(&searcher, (struct field){.bits = bits_in(model->sizes[id]), .type = id},
			 bits_in(byte), 0);
	}
	ok = ok &&
	     (searcher.owner || error_set(err, "byte %" PRIu64 " lies outside '%s'", byte, name));
	end(&searcher);
	return ok;
}

/* ---- Who holds a type, or points to it ---- */

enum use { USE_NONE, USE_HOLDS, USE_POINTS };

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_NESTING
static void find_uses(struct searcher *searcher, const struct type *record, struct field outer,
		      const uint8_t *uses, enum use wanted, uint32_t depth)
{
	const size_t length = searcher->path.size;

	for (uint32_t i = 0; i < record->count; i++) {
		struct field field = model_field(searcher->model, record, i);
		const struct type *type = model_type(searcher->model, field.type);
		const bool is_inline = kind_is_record(type->kind) && !type->name;

		if (uses[field.type] != wanted && !is_inline)
			continue;
		field.offset += outer.offset;
		extend_path(searcher, field.name);
		if (uses[field.type] == wanted)
			put_row(searcher, &field);
		else if (depth < MAX_NESTING && ++searcher->steps < MAX_STEPS)
			find_uses(searcher, type, field, uses, wanted, depth + 1);
		searcher->path.size = length;
	}
}

bool search_users(const struct search *search, const char *name, bool by_pointer, struct error *err)
{
	struct searcher searcher = begin(search);
	const struct model *model = search->model;
	SCOPED uint8_t *uses = NEW(uint8_t, model->graph.types.count);

	if (!want(&searcher, name, err))
		return false;
	EACH (id, &model->order) {
		const struct type *type = model_type(model, *id);

		if (searcher.is_wanted[*id] ||
		    (type->kind == KIND_FORWARD && model_type_matches(model, *id, name)))
			uses[*id] = USE_HOLDS;
		else if (type->kind == KIND_POINTER)
			uses[*id] = uses[type->ref] ? USE_POINTS : USE_NONE;
		else if (type->kind != KIND_FUNCTION)
			uses[*id] = uses[type->ref];
	}
	for (type_id id = 1; id < model->graph.types.count; id++) {
		if (!named_record(model, id))
			continue;
		searcher.owner = title_of(&searcher, id);
		searcher.steps = 0;
		find_uses(&searcher, named_record(model, id), (struct field){0}, uses,
			  by_pointer ? USE_POINTS : USE_HOLDS, 0);
	}
	end(&searcher);
	return true;
}

/* ---- Sizes and holes ---- */

struct summary {
	const char *title;
	uint64_t rank, size, holes, hole_bytes, padding;
};

/* Spare bits in a bit-field's own word are no hole, since no other member could go there. */
static struct summary summarise(const struct model *model, const struct type *record)
{
	struct summary summary = {.size = record->size};
	uint64_t end = 0;

	for (uint32_t i = 0; i < record->count; i++) {
		const struct field field = model_field(model, record, i);
		const uint64_t size = model->sizes[field.type];
		const uint64_t start = field.is_bit_field && size ? field.offset / 8 / size * size
								  : field.offset / 8;

		if (start > end) {
			summary.holes++;
			summary.hole_bytes += start - end;
		}
		end = MAX(end, MAX(start + size, (field.offset + field.bits + 7) / 8));
		if (field.is_bit_field && i + 1 < record->count && record->kind == KIND_STRUCT &&
		    !model_field(model, record, i + 1).is_bit_field)
			end = MIN(end, (model_field(model, record, i + 1).offset + 7) / 8);
	}
	summary.padding = record->size - MIN(end, record->size);
	return summary;
}

static void put_summary(struct json *json, const struct summary *summary)
{
	json_unsigned(json, "holes", summary->holes);
	json_unsigned(json, "hole_bytes", summary->hole_bytes);
	json_unsigned(json, "padding", summary->padding);
}

static int compare_summaries(const void *first, const void *second)
{
	const struct summary *a = first, *b = second;
	const int order = a->rank != b->rank ? ORDER(b->rank, a->rank) : strcmp(a->title, b->title);

	return order ? order : ORDER(a->size, b->size);
}

void search_list(const struct search *search, enum list_order order)
{
	struct searcher searcher = begin(search);
	VEC(struct summary) rows = {0};

	for (type_id id = 1; id < search->model->graph.types.count; id++) {
		if (!named_record(search->model, id))
			continue;
		struct summary row = summarise(search->model, named_record(search->model, id));

		row.title = title_of(&searcher, id);
		row.rank = order == LIST_BY_SIZE    ? row.size
			   : order == LIST_BY_HOLES ? row.hole_bytes
						    : 0;
		vec_push(&rows, row);
	}
	vec_sort(&rows, compare_summaries);
	EACH (row, &rows) {
		if (!search->json) {
			fprintf(search->out,
				"%s\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\n",
				row->title, row->size, row->holes, row->hole_bytes, row->padding);
			continue;
		}
		json_object(search->json, NULL);
		json_text(search->json, "name", row->title);
		json_unsigned(search->json, "size", row->size);
		put_summary(search->json, row);
		json_close(search->json);
	}
	vec_free(&rows);
	end(&searcher);
}

/* ---- One type as JSON ---- */

// NOLINTNEXTLINE(misc-no-recursion): no deeper than JSON_MAX_DEPTH
static void put_members(struct searcher *searcher, const struct type *type, uint64_t offset)
{
	struct json *json = searcher->search.json;

	json_array(json, type->kind == KIND_ENUM ? "enumerators" : "members");
	for (uint32_t i = 0; i < type->count; i++) {
		const struct member *member = &graph_members(&searcher->model->graph, type)[i];

		json_object(json, NULL);
		json_name(json, "name", string_text(searcher->strings, member->name));
		if (type->kind == KIND_ENUM && type->encoding) {
			json_signed(json, "value", (int64_t)member->value);
		} else if (type->kind == KIND_ENUM) {
			json_unsigned(json, "value", member->value);
		} else {
			const struct field field = model_field(searcher->model, type, i);
			const struct type *inner = model_type(searcher->model, field.type);

			json_text(json, "type", spell(&searcher->speller, field.type, ""));
			json_unsigned(json, "bit_offset", offset + field.offset);
			json_unsigned(json, "bits", field.bits);
			json_bool(json, "bit_field", field.is_bit_field);
			if (kind_has_tag(inner->kind) && !inner->name &&
			    json->depth + 2 < JSON_MAX_DEPTH && ++searcher->steps < MAX_STEPS)
				put_members(searcher, inner, offset + field.offset);
		}
		json_close(json);
	}
	json_close(json);
}

bool search_describe(const struct search *search, const char *name, struct error *err)
{
	struct searcher searcher = begin(search);
	const struct model *model = search->model;
	const bool ok = want(&searcher, name, err);

	for (type_id id = 1; ok && id < model->graph.types.count; id++) {
		const struct type *type = model_type(model, id), *bare = model_resolve(model, id);

		if (!searcher.is_wanted[id])
			continue;
		json_object(search->json, NULL);
		json_text(search->json, "name", string_text(searcher.strings, type->name));
		json_text(search->json, "kind", kind_name(type->kind));
		json_unsigned(search->json, "size", model->sizes[id]);
		if (type->kind == KIND_TYPEDEF)
			json_text(search->json, "type", spell(&searcher.speller, type->ref, ""));
		if (kind_is_record(bare->kind)) {
			const struct summary summary = summarise(model, bare);

			put_summary(search->json, &summary);
		}
		if (kind_has_tag(bare->kind))
			put_members(&searcher, bare, 0);
		json_close(search->json);
	}
	end(&searcher);
	return ok;
}

void search_members(const struct search *search, const struct input *input)
{
	EACH (file, &input->files) {
		EACH (image, &file->opened.images) {
			const char *name =
				file->member_name ? file->member_name : image->member_name;

			if (name && search->json)
				json_text(search->json, NULL, name);
			else if (name)
				fprintf(search->out, "%s\n", text_escape(input->strings, name));
			if (file->member_name)
				break;
		}
	}
}
