#include "inspect/query/query.h"

#include <inttypes.h>

#include "common/base/text.h"
#include "inspect/core/match.h"
#include "inspect/core/spell.h"

enum { MAX_NESTING = 64, MAX_STEPS = 1 << 16 };

struct searcher {
	struct search search;
	const struct types *types;
	const struct strings *strings;
	struct speller speller;
	struct buffer path;
	type_id owner; /* the outermost type */
	uint32_t steps;
	bool *is_wanted; /* by type */
	struct map rows; /* those printed, since several units may have one struct */
	bool is_cut_short;
};

static struct searcher begin(const struct search *search)
{
	const struct types *types = search->types;

	return (struct searcher){.search = *search,
				 .types = types,
				 .strings = types->strings,
				 .speller = {.graph = &types->graph, .strings = types->strings}};
}

static void end(struct searcher *searcher)
{
	speller_free(&searcher->speller);
	buffer_free(&searcher->path);
	free(searcher->is_wanted);
	map_free(&searcher->rows);
	if (searcher->is_cut_short)
		warn_about(searcher->search.warnings, ERROR_INPUT, searcher->types->path,
			   "some types nest too deeply or too often, so the answer is not whole");
}

/* Whether one more type may be opened. A few records can nest without end. */
static bool may_open(struct searcher *searcher, bool has_depth)
{
	const bool has_room = has_depth && ++searcher->steps < MAX_STEPS;

	searcher->is_cut_short |= !has_room;
	return has_room;
}

static bool want(struct searcher *searcher, const char *name, struct error *err)
{
	searcher->is_wanted = match_types(searcher->types, &name, 1, err);
	return searcher->is_wanted;
}

static const char *title_of(struct searcher *searcher, type_id id)
{
	return string_text(searcher->strings,
			   string_intern(searcher->strings, spell(&searcher->speller, id, "")));
}

/* The record that a tag or the typedef of an anonymous one names, or NULL. */
static const struct type *named_record(const struct types *types, type_id id)
{
	const struct type *type = types_get(types, id);
	const struct type *record = type->kind == KIND_TYPEDEF ? types_get(types, type->ref) : type;

	return type->name && kind_is_record(record->kind) && (record == type || !record->name) &&
			       types_owner(types, id)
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
	const char *path = text_of(&searcher->path), *owner = title_of(searcher, searcher->owner);
	const char *type = field->type ? spell(&searcher->speller, field->type, "") : NULL;
	const string_id row = text_intern(searcher->strings, "%s\t%s\t%s\t%" PRIu64 "\t%" PRIu64,
					  owner, path, type ? type : "", field->offset,
					  json || field->is_bit_field ? field->bits : 0);

	if ((*map_at(&searcher->rows, row))++)
		return;
	if (json) {
		json_object(json, NULL);
		json_text(json, "in", owner);
		json_name(json, "member", path);
		json_text(json, "type", type);
		json_unsigned(json, "bit_offset", field->offset);
		json_unsigned(json, "bits", field->bits);
		json_close(json);
		return;
	}
	fprintf(searcher->search.out, "%s\t%s\t%" PRIu64, owner, *path ? path : "-",
		field->offset / 8);
	if (field->is_bit_field)
		fprintf(searcher->search.out, ":%" PRIu64 "\t%s:%" PRIu64 "\n", field->offset % 8,
			type ? type : "", field->bits);
	else
		fprintf(searcher->search.out, "\t%s\n", type ? type : "(padding)");
}

/* ---- The member at an offset ---- */

static bool is_flexible(const struct types *types, type_id id)
{
	return types_resolve(types, id)->kind == KIND_ARRAY && !types_resolve(types, id)->size;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_NESTING
static void find_bit(struct searcher *searcher, struct field outer, uint64_t bit, uint32_t depth)
{
	const struct types *types = searcher->types;
	const struct type *type = types_resolve(types, outer.type);
	const size_t length = searcher->path.size;
	const uint64_t each = type->kind == KIND_ARRAY ? bits_in(types_size(types, type->ref)) : 0;
	bool is_found = false;

	if ((!each && !kind_is_record(type->kind)) || !may_open(searcher, depth < MAX_NESTING)) {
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
	for (uint32_t i = 0; i < type->count && searcher->steps < MAX_STEPS; i++) {
		struct field field = types_field(types, type, i);

		field.offset += outer.offset;
		if (field.offset >= bit + 8 ||
		    (field.offset + field.bits <= bit &&
		     !(i + 1 == type->count && is_flexible(types, field.type))))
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
	const struct types *types = search->types;
	bool ok = want(&searcher, name, err);

	for (type_id id = 1; ok && id < types->graph.types.count; id++) {
		const struct type *type = types_resolve(types, id);
		const bool is_open =
			type->kind == KIND_STRUCT && type->count &&
			is_flexible(types, types_field(types, type, type->count - 1).type);

		if (!searcher.is_wanted[id] || (byte >= types_size(types, id) && !is_open) ||
		    (types_bare(types, id) != id && searcher.is_wanted[types_bare(types, id)]))
			continue;
		searcher.owner = id;
		searcher.steps = 0;
		find_bit(&searcher,
			 (struct field){.bits = bits_in(types_size(types, id)), .type = id},
			 bits_in(byte), 0);
	}
	ok = ok &&
	     (searcher.owner || error_set(err, "byte %" PRIu64 " lies outside '%s'", byte, name));
	end(&searcher);
	return ok;
}

/* ---- Who holds a type, or points to it ---- */

enum use { USE_NONE, USE_HOLDS, USE_POINTS, USE_INLINE /* an unnamed record, whose members may */ };

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_NESTING
static void find_uses(struct searcher *searcher, const struct type *record, struct field outer,
		      const uint8_t *uses, enum use wanted, uint32_t depth)
{
	const size_t length = searcher->path.size;

	for (uint32_t i = 0; i < record->count; i++) {
		const type_id held = graph_members(&searcher->types->graph, record)[i].type;

		if (uses[held] != wanted && uses[held] != USE_INLINE)
			continue;
		struct field field = types_field(searcher->types, record, i);
		const struct type *type = types_get(searcher->types, field.type);

		field.offset += outer.offset;
		extend_path(searcher, field.name);
		if (uses[field.type] == wanted)
			put_row(searcher, &field);
		else if (may_open(searcher, depth < MAX_NESTING))
			find_uses(searcher, type, field, uses, wanted, depth + 1);
		searcher->path.size = length;
	}
}

bool search_users(const struct search *search, const char *name, bool by_pointer, struct error *err)
{
	struct searcher searcher = begin(search);
	const struct types *types = search->types;
	SCOPED uint8_t *uses = NEW(uint8_t, types->graph.types.count);

	if (!want(&searcher, name, err))
		return false;
	EACH (id, &types->order) {
		const struct type *type = types_get(types, *id);

		if (searcher.is_wanted[*id] ||
		    (type->kind == KIND_FORWARD && match_type(types, *id, name)))
			uses[*id] = USE_HOLDS;
		else if (type->kind == KIND_POINTER)
			uses[*id] = uses[type->ref] ? USE_POINTS : USE_NONE;
		else if (type->kind != KIND_FUNCTION)
			uses[*id] = uses[type->ref];
	}
	for (type_id id = 1; id < types->graph.types.count; id++)
		if (kind_is_record(types_get(types, id)->kind) && !types_get(types, id)->name)
			uses[id] = USE_INLINE;
	for (type_id id = 1; id < types->graph.types.count; id++) {
		if (!named_record(types, id))
			continue;
		searcher.owner = id;
		searcher.steps = 0;
		find_uses(&searcher, named_record(types, id), (struct field){0}, uses,
			  by_pointer ? USE_POINTS : USE_HOLDS, 0);
	}
	end(&searcher);
	return true;
}

/* ---- Sizes and holes ---- */

struct summary {
	const char *title;
	uint64_t rank, size;
	struct gap_totals gaps;
};

static void put_gaps(struct json *json, struct gap_totals gaps)
{
	json_unsigned(json, "holes", gaps.holes);
	json_unsigned(json, "hole_bytes", gaps.hole_bytes);
	json_unsigned(json, "padding", gaps.padding);
}

static int compare_summaries(const void *first, const void *second)
{
	const struct summary *a = first, *b = second;
	int order = a->rank != b->rank ? ORDER(b->rank, a->rank) : strcmp(a->title, b->title);

	order = order ? order : ORDER(a->size, b->size);
	order = order ? order : ORDER(a->gaps.holes, b->gaps.holes);
	order = order ? order : ORDER(a->gaps.hole_bytes, b->gaps.hole_bytes);
	return order ? order : ORDER(a->gaps.padding, b->gaps.padding);
}

void search_list(const struct search *search, enum list_order order)
{
	struct searcher searcher = begin(search);
	SCOPED VEC(struct summary) rows = {0};

	for (type_id id = 1; id < search->types->graph.types.count; id++) {
		const struct type *record = named_record(search->types, id);

		if (!record)
			continue;
		struct summary row = {.title = title_of(&searcher, id),
				      .size = record->size,
				      .gaps = layout_gaps(&search->types->layout, record)};

		row.rank = order == LIST_BY_SIZE    ? row.size
			   : order == LIST_BY_HOLES ? row.gaps.hole_bytes
						    : 0;
		vec_push(&rows, row);
	}
	vec_sort(&rows, compare_summaries);
	EACH (row, &rows) {
		if (row > rows.items && compare_summaries(row - 1, row) == 0)
			continue;
		if (!search->json) {
			fprintf(search->out,
				"%s\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\n",
				row->title, row->size, row->gaps.holes, row->gaps.hole_bytes,
				row->gaps.padding);
			continue;
		}
		json_object(search->json, NULL);
		json_text(search->json, "name", row->title);
		json_unsigned(search->json, "size", row->size);
		put_gaps(search->json, row->gaps);
		json_close(search->json);
	}
	end(&searcher);
}

/* ---- One type as JSON ---- */

// NOLINTNEXTLINE(misc-no-recursion): no deeper than JSON_MAX_DEPTH
static void put_members(struct searcher *searcher, const struct type *type, uint64_t offset)
{
	struct json *json = searcher->search.json;

	json_array(json, type->kind == KIND_ENUM ? "enumerators" : "members");
	for (uint32_t i = 0; i < type->count; i++) {
		const struct member *member = &graph_members(&searcher->types->graph, type)[i];

		json_object(json, NULL);
		json_name(json, "name", string_text(searcher->strings, member->name));
		if (type->kind == KIND_ENUM && type->encoding) {
			json_signed(json, "value", (int64_t)member->value);
		} else if (type->kind == KIND_ENUM) {
			json_unsigned(json, "value", member->value);
		} else {
			const struct field field = types_field(searcher->types, type, i);
			const struct type *inner = types_get(searcher->types, field.type);

			json_text(json, "type", spell(&searcher->speller, field.type, ""));
			json_unsigned(json, "bit_offset", offset + field.offset);
			json_unsigned(json, "bits", field.bits);
			json_bool(json, "bit_field", field.is_bit_field);
			if (kind_has_tag(inner->kind) && !inner->name &&
			    may_open(searcher, json->depth + 2 < JSON_MAX_DEPTH))
				put_members(searcher, inner, offset + field.offset);
		}
		json_close(json);
	}
	json_close(json);
}

static void put_layout(struct searcher *searcher, struct json *json, type_id id)
{
	const struct types *types = searcher->types;
	const struct type *type = types_get(types, id), *bare = types_resolve(types, id);
	const uint8_t alignment = type->alignment ? type->alignment : bare->alignment;

	json_text(json, "name", string_text(searcher->strings, type->name));
	json_text(json, "kind", kind_name(type->kind));
	json_unsigned(json, "size", types_size(types, id));
	if (alignment)
		json_unsigned(json, "aligned", alignment_bytes(alignment));
	if (type->kind == KIND_TYPEDEF)
		json_text(json, "type", spell(&searcher->speller, type->ref, ""));
	if (kind_is_record(bare->kind))
		put_gaps(json, layout_gaps(&types->layout, bare));
	searcher->steps = 0;
	searcher->search.json = json;
	if (kind_has_tag(bare->kind))
		put_members(searcher, bare, 0);
}

bool search_describe(const struct search *search, const char *name, struct error *err)
{
	struct searcher searcher = begin(search);
	struct answers answers = {.types = search->types};
	const bool ok = want(&searcher, name, err);

	for (type_id id = 1; ok && id < search->types->graph.types.count; id++) {
		if (!searcher.is_wanted[id])
			continue;
		struct json draft = json_begin(answers_begin(&answers), 0);

		put_layout(&searcher, &draft, id);
		answers_end(&answers, id, types_owner(search->types, id), NO_NAME);
	}
	EACH (answer, &answers.all) {
		json_object(search->json, NULL);
		put_layout(&searcher, search->json, answer->type);
		if (!answer->is_shared) {
			json_array(search->json, "units");
			EACH (unit, &answer->units)
				json_text(search->json, NULL, string_text(searcher.strings, *unit));
			json_close(search->json);
		}
		json_close(search->json);
	}
	answers_free(&answers);
	end(&searcher);
	return ok;
}

static void put_member_name(const struct search *search, const char *name)
{
	if (name && search->json)
		json_text(search->json, NULL, name);
	else if (name)
		fprintf(search->out, "%s\n", text_escape(search->types->strings, name));
}

void search_members(const struct search *search)
{
	const struct types *types = search->types;

	EACH (file, &types->files) {
		put_member_name(search, file->member_name);
		for (image_id id = 0; !file->member_name && id < file->opened.images.count; id++)
			put_member_name(search, file->opened.images.items[id].member_name);
	}
	/* Those that converting its DWARF would give. */
	for (uint32_t i = 0; types->has_archive && !types->files.items->opened.images.count &&
			     i < types->dicts.count;
	     i++)
		put_member_name(search, string_text(types->strings, types->dicts.items[i].name));
}
