#include "inspect/query/show.h"

#include <inttypes.h>

#include "inspect/core/spell.h"
#include "inspect/core/tags.h"
#include "inspect/core/text.h"

enum { MAX_NESTING = 12, TAB_WIDTH = 8, COMMENT_COLUMN = 56, SPARE_LINES = 4096 };

struct shower {
	FILE *out;
	const struct model *model;
	const struct strings *strings;
	struct speller speller;
	struct show_style style;
	uint64_t cacheline;  /* the last that was marked */
	uint64_t lines_left; /* for anonymous types, which a few records can repeat without end */
	struct map defined;  /* types that have been printed */
	uint32_t count;	     /* of matches */
	string_id symbol;    /* the one that has been printed, if any */
};

/* Where a declaration stands. */
struct spot {
	uint32_t depth;
	uint64_t offset; /* in bits, from the start of the outermost type */
};

static int indent(const struct shower *shower, uint32_t depth)
{
	for (uint32_t i = 0; i < depth; i++)
		fputc('\t', shower->out);
	return (int)depth * TAB_WIDTH;
}

static void print_amount(const struct shower *shower, uint64_t bits)
{
	if (bits >= 8 || !bits)
		fprintf(shower->out, "%" PRIu64 " byte%s%s", bits / 8, text_plural(bits / 8),
			bits % 8 ? " " : "");
	if (bits % 8)
		fprintf(shower->out, "%" PRIu64 " bit%s", bits % 8, text_plural(bits % 8));
}

static void print_gap(const struct shower *shower, uint32_t depth, const char *what, uint64_t bits)
{
	indent(shower, depth);
	fprintf(shower->out, "/* %s: ", what);
	print_amount(shower, bits);
	fprintf(shower->out, " */\n");
}

/* A mark stands before the first member that starts in its line. */
static void mark_cacheline(struct shower *shower, struct spot place)
{
	const uint64_t size = shower->style.cacheline, line = size ? place.offset / 8 / size : 0;
	const uint64_t past = place.offset / 8 - line * size;

	if (line > shower->cacheline) {
		indent(shower, place.depth);
		fprintf(shower->out, "/* --- cacheline %" PRIu64 " boundary (%" PRIu64 " bytes)",
			line, line * size);
		if (past)
			fprintf(shower->out, " was %" PRIu64 " byte%s ago", past,
				text_plural(past));
		fprintf(shower->out, " --- */\n");
	}
	shower->cacheline = line;
}

/* Whether the member's struct or union is to be written out though it has a name. */
static bool is_opened(const struct shower *shower, type_id id)
{
	const struct type *type = model_resolve(shower->model, id);

	while (type->kind == KIND_ARRAY)
		type = model_resolve(shower->model, type->ref);
	return shower->style.expands && kind_is_record(type->kind);
}

static int print_declaration(struct shower *shower, type_id id, const char *name,
			     struct spot place);

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_NESTING
static void print_field(struct shower *shower, const struct field *field, struct spot outer)
{
	const struct spot place = {outer.depth + 1, outer.offset + field->offset};

	mark_cacheline(shower, place);
	indent(shower, place.depth);
	int column = (int)place.depth * TAB_WIDTH +
		     print_declaration(shower, field->type,
				       text_shown(shower->strings, field->name), place);

	if (field->is_bit_field)
		column += fprintf(shower->out, ":%" PRIu64, field->bits);
	fprintf(shower->out, ";%*s/* %6" PRIu64, MAX(COMMENT_COLUMN - column - 1, 1), "",
		place.offset / 8);
	if (field->is_bit_field)
		fprintf(shower->out, ":%" PRIu64 " %5" PRIu64 " bit%s%s */\n", place.offset % 8,
			field->bits, text_plural(field->bits), field->is_guess ? " at most" : "");
	else if (model_is_complete(shower->model, field->type))
		fprintf(shower->out, "   %5" PRIu64 " */\n", field->bits / 8);
	else
		fprintf(shower->out, "   %5s */\n", "?");
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_NESTING
static void print_fields(struct shower *shower, const struct type *record, struct spot place)
{
	uint64_t end = 0, holes = 0, hole_bits = 0;

	for (uint32_t i = 0; i < record->count; i++) {
		const struct field field = model_field(shower->model, record, i);
		const bool has_size =
			field.is_bit_field || model_is_complete(shower->model, field.type);

		if (field.offset > end) {
			print_gap(shower, place.depth + 1, "hole", field.offset - end);
			holes++;
			hole_bits += field.offset - end;
		}
		print_field(shower, &field, place);
		end = MAX(end, field.offset + (has_size ? field.bits : field.room));
	}
	if (bits_in(record->size) > end)
		print_gap(shower, place.depth + 1, "padding", bits_in(record->size) - end);
	if (place.depth)
		return;
	fprintf(shower->out, "\n\t/* size: %" PRIu64 ", members: %u, holes: %" PRIu64, record->size,
		record->count, holes);
	if (holes) {
		fprintf(shower->out, " (");
		print_amount(shower, hole_bits);
		fputc(')', shower->out);
	}
	if (shower->style.cacheline)
		fprintf(shower->out, ", cachelines: %" PRIu64,
			record->size / shower->style.cacheline +
				(record->size % shower->style.cacheline != 0));
	fprintf(shower->out, " */\n");
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_NESTING
static void print_body(struct shower *shower, const struct type *type, struct spot place)
{
	fprintf(shower->out, "%s%s%s{\n", type_keyword(type),
		text_shown(shower->strings, type->name), type->name ? " " : "");
	for (uint32_t i = 0; type->kind == KIND_ENUM && i < type->count; i++) {
		const struct member *member = &graph_members(&shower->model->graph, type)[i];

		indent(shower, place.depth + 1);
		fprintf(shower->out, "%s = %s,\n", text_shown(shower->strings, member->name),
			text_of_number(member->value, type->encoding).digits);
	}
	if (type->kind != KIND_ENUM)
		print_fields(shower, type, place);
	indent(shower, place.depth);
	fputc('}', shower->out);
}

/* Writes out an anonymous base in place. Returns the width of the last line, less its indent. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_NESTING
static int print_declaration(struct shower *shower, type_id id, const char *name, struct spot place)
{
	const struct type *alias = model_type(shower->model, id);
	int width = 0;

	if (shower->style.expands && place.depth && alias->kind == KIND_TYPEDEF) {
		width = fprintf(shower->out, "/* typedef %s */ ",
				text_shown(shower->strings, alias->name));
		while (model_type(shower->model, id)->kind == KIND_TYPEDEF)
			id = model_type(shower->model, id)->ref;
	}
	const bool opens = place.depth && is_opened(shower, id);
	type_id base_id = spell_base(&shower->speller, id);

	if (opens && kind_is_record(model_resolve(shower->model, base_id)->kind))
		base_id = shower->model->resolved[base_id];
	const struct type *base = model_type(shower->model, base_id);

	if (!kind_has_tag(base->kind) || (base->name && !opens) || place.depth == MAX_NESTING ||
	    base->count >= shower->lines_left)
		return width + fprintf(shower->out, "%s", spell(&shower->speller, id, name));
	shower->lines_left -= base->count + 1;
	if (model_resolve(shower->model, id)->kind == KIND_POINTER)
		place.offset = 0;
	if (!opens || !place.depth)
		*map_at(&shower->defined, base_id) = true;
	fprintf(shower->out, "%s", spell_qualifiers(&shower->speller, id));
	print_body(shower, base, place);
	return 1 + fprintf(shower->out, "%s", spell_declarator(&shower->speller, id, name));
}

static void print_size(const struct shower *shower, type_id id)
{
	const struct type *type = model_resolve(shower->model, id);

	if (model_is_complete(shower->model, id) && !kind_is_record(type->kind))
		fprintf(shower->out, " /* size: %" PRIu64 " */", shower->model->sizes[id]);
	fputc('\n', shower->out);
}

static void print_definition(struct shower *shower, type_id id)
{
	const struct type *type = model_type(shower->model, id);
	const struct spot top = {0};

	*map_at(&shower->defined, id) = true;
	if (type->kind == KIND_TYPEDEF) {
		fprintf(shower->out, "typedef ");
		print_declaration(shower, type->ref, text_shown(shower->strings, type->name), top);
	} else if (kind_has_tag(type->kind)) {
		print_body(shower, type, top);
	} else {
		fprintf(shower->out, "%s", spell(&shower->speller, id, ""));
	}
	fputc(';', shower->out);
	print_size(shower, id);
}

/* What a typedef or a symbol comes down to is usually what the reader was after. */
static void print_underlying(struct shower *shower, type_id id)
{
	const struct model *model = shower->model;
	const type_id base = spell_base(&shower->speller, id), resolved = model->resolved[base];
	const bool is_named_by_typedef =
		!model_type(model, resolved)->name && model_type(model, base)->ref == resolved;

	if (model_resolve(model, id)->kind == KIND_FUNCTION ||
	    !kind_has_tag(model_type(model, resolved)->kind) || map_get(&shower->defined, resolved))
		return;
	fputc('\n', shower->out);
	print_definition(shower, is_named_by_typedef ? base : resolved);
}

static void start_match(struct shower *shower, const struct input_dict *dict, string_id source)
{
	if (shower->count++)
		fputc('\n', shower->out);
	if (dict->name && (dict->parent || shower->model->input->is_library))
		source = dict->name;
	if (source)
		fprintf(shower->out, "/* in %s */\n", text_shown(shower->strings, source));
}

static struct shower make_shower(FILE *out, const struct model *model, struct show_style style)
{
	return (struct shower){
		.out = out,
		.style = style,
		.model = model,
		.strings = model->input->strings,
		.speller = {.graph = &model->graph, .strings = model->input->strings},
		.lines_left = SPARE_LINES + 4 * ((uint64_t)model->graph.members.count +
						 input_members_left_out(model->input)),
	};
}

/* Adds the tags on all that has been printed. */
static bool finish(struct shower *shower, const char *what, const char *name, struct error *err)
{
	tag_list tags = tags_list(shower->model->input);

	EACH (tag, &tags)
		if (tag->symbol ? tag->symbol == shower->symbol
				: map_get(&shower->defined, tag->type))
			fprintf(shower->out, "/* tag %s */\n",
				text_shown(shower->strings, tag->phrase));
	vec_free(&tags);
	speller_free(&shower->speller);
	map_free(&shower->defined);
	return shower->count || error_set(err, "no %s is named '%s'", what, name);
}

static bool has_enumerator(const struct model *model, const struct type *type, string_id name)
{
	for (uint32_t i = 0; name && type->kind == KIND_ENUM && i < type->count; i++)
		if (graph_members(&model->graph, type)[i].name == name)
			return true;
	return false;
}

/* Only the best rank that has a match is shown. */
enum rank { RANK_OWN, RANK_PARENTS, RANK_ENUMERATOR, RANK_FORWARD, RANK_NONE };

static enum rank rank_type(const struct model *model, type_id id, const char *name,
			   string_id enumerator)
{
	const struct input_dict *dict = input_owner(model->input, id);
	const struct type *type = model_type(model, id);

	if (!dict)
		return RANK_NONE;
	if (!model_type_matches(model, id, name))
		return has_enumerator(model, type, enumerator) ? RANK_ENUMERATOR : RANK_NONE;
	if (type->kind == KIND_FORWARD)
		return RANK_FORWARD;
	return dict->is_selected ? RANK_OWN : RANK_PARENTS;
}

bool show_type(FILE *out, const struct model *model, struct show_style style, const char *name,
	       struct error *err)
{
	struct shower shower = make_shower(out, model, style);
	const string_id enumerator = string_find(shower.strings, name, strlen(name));

	for (enum rank rank = 0; rank < RANK_NONE && !shower.count; rank++) {
		for (type_id id = 1; id < model->graph.types.count; id++) {
			if (rank_type(model, id, name, enumerator) != rank ||
			    map_get(&shower.defined, id))
				continue;
			start_match(&shower, input_owner(model->input, id), NO_NAME);
			print_definition(&shower, id);
			print_underlying(&shower, id);
		}
	}
	return finish(&shower, "type", name, err);
}

bool show_symbol(FILE *out, const struct model *model, struct show_style style, const char *name,
		 struct error *err)
{
	struct shower shower = make_shower(out, model, style);
	const string_id wanted = string_find(shower.strings, name, strlen(name));

	for (enum rank rank = RANK_OWN; rank <= RANK_PARENTS && !shower.count; rank++) {
		EACH (symbol, &model->input->symbols) {
			const struct input_dict *dict = &model->input->dicts.items[symbol->dict];

			if (symbol->name != wanted || dict->is_selected != (rank == RANK_OWN))
				continue;
			shower.symbol = wanted;
			start_match(&shower, dict, symbol->entry ? symbol->entry->file : NO_NAME);
			print_declaration(&shower, symbol->type, text_shown(shower.strings, wanted),
					  (struct spot){0});
			fputc(';', out);
			print_size(&shower, symbol->type);
			print_underlying(&shower, symbol->type);
		}
	}
	return finish(&shower, "symbol with a type", name, err);
}
