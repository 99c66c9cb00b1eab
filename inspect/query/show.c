#include "inspect/query/query.h"

#include <inttypes.h>

#include "common/base/text.h"
#include "inspect/core/match.h"
#include "inspect/core/spell.h"

enum { TAB_WIDTH = 8, COMMENT_COLUMN = 56, LINE_WIDTH = 100 };
/* A few records can nest without end, so what is opened in place has limits. */
enum { MAX_NESTING = 64, SPARE_LINES = 1 << 18, LINES_PER_MEMBER = 16 };

struct shower {
	FILE *out;
	const struct types *types;
	const struct strings *strings;
	struct speller speller;
	struct show_style style;
	uint64_t cacheline; /* the last that was marked */
	uint64_t lines_left;
	bool is_cut_short;
	struct answers answers;
	struct map defined; /* types that have been printed */
	struct map symbols; /* the same, by name */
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

static void print_gap(const struct shower *shower, uint32_t depth, const char *what, uint64_t bits,
		      const char *reason)
{
	const uint64_t amount = bits % 8 ? bits : bits / 8;

	if (!bits)
		return;
	indent(shower, depth);
	fprintf(shower->out, "/* %s: %" PRIu64 " %s%s%s */\n", what, amount,
		bits % 8 ? "bit" : "byte", text_plural(amount), reason);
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
	const struct type *type = types_resolve(shower->types, id);

	while (type->kind == KIND_ARRAY)
		type = types_resolve(shower->types, type->ref);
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
	else if (layout_is_complete(&shower->types->layout, field->type))
		fprintf(shower->out, "   %5" PRIu64 " */\n", field->bits / 8);
	else
		fprintf(shower->out, "   %5s */\n", "?");
}

/*
 * Whether only an alignment that the source states can be the reason for a hole before the field.
 */
static bool is_for_alignment(const struct shower *shower, const struct type *record,
			     const struct field *field, uint64_t bytes)
{
	const struct measure *own = layout_of(&shower->types->layout, field->type);
	const uint8_t stated = MAX((uint8_t)record->alignment, own->stated_alignment);
	const uint8_t reached = MIN(stated, alignment_code(field->offset / 8));

	return reached && bytes >= alignment_bytes(own->natural_alignment) &&
	       bytes < alignment_bytes(reached);
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_NESTING
static void print_fields(struct shower *shower, const struct type *record, struct spot place)
{
	const struct layout *layout = &shower->types->layout;
	struct gap_totals gaps = {0};

	for (uint32_t i = 0; i <= record->count; i++) {
		const struct gap gap = layout_next_gap(layout, record, i, &gaps);

		print_gap(shower, place.depth + 1, "unused", gap.spare_bits, "");
		if (i == record->count)
			break;
		const struct field field = layout_field(layout, record, i);

		print_gap(shower, place.depth + 1, "hole", 8 * gap.bytes,
			  is_for_alignment(shower, record, &field, gap.bytes) ? ", for alignment"
									      : "");
		print_field(shower, &field, place);
	}
	print_gap(shower, place.depth + 1, "padding", 8 * gaps.padding, "");
	if (place.depth)
		return;
	fprintf(shower->out, "\n\t/* size: %" PRIu64 ", members: %u, holes: %" PRIu64, record->size,
		record->count, gaps.holes);
	if (gaps.holes)
		fprintf(shower->out, " (%" PRIu64 " byte%s)", gaps.hole_bytes,
			text_plural(gaps.hole_bytes));
	if (record->alignment)
		fprintf(shower->out, ", aligned: %" PRIu64, alignment_bytes(record->alignment));
	if (shower->style.cacheline)
		fprintf(shower->out, ", cachelines: %" PRIu64,
			record->size / shower->style.cacheline +
				(record->size % shower->style.cacheline != 0));
	fprintf(shower->out, " */\n");
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_NESTING
static void print_body(struct shower *shower, const struct type *type, struct spot place)
{
	const struct type *shown =
		place.depth ? type : reorder_result(shower->types, shower->style.reordered, type);

	fprintf(shower->out, "%s%s%s{\n", type_keyword(type),
		text_shown(shower->strings, type->name), type->name ? " " : "");
	for (uint32_t i = 0; type->kind == KIND_ENUM && i < type->count; i++) {
		const struct member *member = &graph_members(&shower->types->graph, type)[i];

		indent(shower, place.depth + 1);
		fprintf(shower->out, "%s = %s,\n", text_shown(shower->strings, member->name),
			text_of_number(member->value, type->encoding).digits);
	}
	if (type->kind != KIND_ENUM)
		print_fields(shower, shown, place);
	if (shower->style.reordered && !place.depth && type->kind == KIND_STRUCT)
		fprintf(shower->out, "\t/* %s */\n", reorder_verdict(shower->types, type, shown));
	indent(shower, place.depth);
	fputc('}', shower->out);
}

/* Writes out an anonymous base in place. Returns the width of the last line, less its indent. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_NESTING
static int print_declaration(struct shower *shower, type_id id, const char *name, struct spot place)
{
	const struct type *alias = types_get(shower->types, id);
	int width = 0;

	if (shower->style.expands && place.depth && alias->kind == KIND_TYPEDEF) {
		width = fprintf(shower->out, "/* typedef %s */ ",
				text_shown(shower->strings, alias->name));
		while (types_get(shower->types, id)->kind == KIND_TYPEDEF)
			id = types_get(shower->types, id)->ref;
	}
	const bool opens = place.depth && is_opened(shower, id);
	type_id base_id = spell_base(&shower->speller, id);

	if (opens && kind_is_record(types_resolve(shower->types, base_id)->kind))
		base_id = types_bare(shower->types, base_id);
	const struct type *base = types_get(shower->types, base_id);
	const bool has_body = kind_has_tag(base->kind) && (!base->name || opens);
	const bool has_room = place.depth < MAX_NESTING && base->count < shower->lines_left;

	shower->is_cut_short |= has_body && !has_room;
	if (!has_body || !has_room)
		return width + fprintf(shower->out, "%s", spell(&shower->speller, id, name));
	shower->lines_left -= base->count + 1;
	if (types_resolve(shower->types, id)->kind == KIND_POINTER)
		place.offset = 0;
	if (!opens || !place.depth)
		*map_at(&shower->defined, base_id) = true;
	fprintf(shower->out, "%s", spell_qualifiers(&shower->speller, id));
	print_body(shower, base, place);
	return 1 + fprintf(shower->out, "%s", spell_declarator(&shower->speller, id, name));
}

static void print_size(const struct shower *shower, type_id id)
{
	const struct type *type = types_resolve(shower->types, id);

	if (layout_is_complete(&shower->types->layout, id) && !kind_is_record(type->kind))
		fprintf(shower->out, " /* size: %" PRIu64 " */", types_size(shower->types, id));
	fputc('\n', shower->out);
}

static void print_definition(struct shower *shower, type_id id)
{
	const struct type *type = types_get(shower->types, id);
	const struct spot top = {0};

	*map_at(&shower->defined, id) = true;
	shower->out = answers_begin(&shower->answers);
	shower->cacheline = 0;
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
	answers_end(&shower->answers, id, types_owner(shower->types, id), NO_NAME);
}

/* What a typedef or a symbol comes down to is usually what the reader was after. */
static void print_underlying(struct shower *shower, type_id id)
{
	const struct types *types = shower->types;
	const type_id base = spell_base(&shower->speller, id), resolved = types_bare(types, base);
	const bool is_named_by_typedef =
		!types_get(types, resolved)->name && types_get(types, base)->ref == resolved;

	if (types_resolve(types, id)->kind == KIND_FUNCTION ||
	    !kind_has_tag(types_get(types, resolved)->kind) || map_get(&shower->defined, resolved))
		return;
	print_definition(shower, is_named_by_typedef ? base : resolved);
}

static struct shower make_shower(const struct types *types, struct show_style style)
{
	return (struct shower){
		.style = style,
		.types = types,
		.strings = types->strings,
		.speller = {.graph = &types->graph, .strings = types->strings},
		.lines_left = SPARE_LINES + LINES_PER_MEMBER * (uint64_t)types->graph.members.count,
		.answers.types = types,
	};
}

static void print_answer(FILE *out, const struct strings *strings, const struct answer *answer)
{
	int column = 0;

	for (uint32_t i = 0; !answer->is_shared && i < answer->units.count; i++) {
		const char *unit = text_shown(strings, answer->units.items[i]);

		if (i && column + (int)strlen(unit) > LINE_WIDTH - TAB_WIDTH)
			column = fprintf(out, ",\n   %s", unit);
		else
			column += fprintf(out, "%s%s", i ? ", " : "/* in ", unit);
	}
	fprintf(out, "%s%s", column ? " */\n" : "", string_text(strings, answer->text));
}

/* Prints the answers, and the tags on all that they show. */
static bool finish(FILE *out, struct shower *shower, const char *what, const char *name,
		   struct error *err)
{
	const bool is_found = shower->answers.all.count;

	EACH (answer, &shower->answers.all) {
		fprintf(out, "%s", answer > shower->answers.all.items ? "\n" : "");
		print_answer(out, shower->strings, answer);
	}
	EACH (tag, &shower->types->tags)
		if (tag->symbol ? map_get(&shower->symbols, tag->symbol)
				: map_get(&shower->defined, tag->type))
			fprintf(out, "/* tag %s */\n", text_shown(shower->strings, tag->phrase));
	if (shower->is_cut_short)
		warn_about(shower->style.warnings, ERROR_INPUT, shower->types->path,
			   "the answer for '%s' is too long or too deep, so some types in it are "
			   "not opened",
			   name);
	answers_free(&shower->answers);
	speller_free(&shower->speller);
	map_free(&shower->defined);
	map_free(&shower->symbols);
	return is_found || error_set(err, "no %s is named '%s'", what, name);
}

/* Only the best rank that has a match is shown. */
enum rank { RANK_OWN, RANK_PARENTS, RANK_ENUMERATOR, RANK_FORWARD, RANK_COUNT };

static bool has_rank(const struct types *types, type_id id, const char *name, enum rank rank)
{
	const struct type *type = types_get(types, id);

	if (!(rank == RANK_ENUMERATOR ? match_enumerator(types, id, name)
				      : match_type(types, id, name)))
		return false;
	const struct types_dict *dict = types_owner(types, id);

	return dict &&
	       (rank == RANK_ENUMERATOR || rank == (type->kind == KIND_FORWARD ? RANK_FORWARD
						    : dict->is_selected	       ? RANK_OWN
									       : RANK_PARENTS));
}

bool show_type(FILE *out, const struct types *types, struct show_style style, const char *name,
	       struct error *err)
{
	struct shower shower = make_shower(types, style);

	for (enum rank rank = 0; rank < RANK_COUNT && !shower.answers.all.count; rank++) {
		for (type_id id = 1; id < types->graph.types.count; id++) {
			if (!has_rank(types, id, name, rank) || map_get(&shower.defined, id))
				continue;
			print_definition(&shower, id);
			print_underlying(&shower, id);
		}
	}
	return finish(out, &shower, "type", name, err);
}

bool show_symbol(FILE *out, const struct types *types, struct show_style style, const char *name,
		 struct error *err)
{
	struct shower shower = make_shower(types, style);

	for (enum rank rank = RANK_OWN; rank <= RANK_PARENTS && !shower.answers.all.count; rank++) {
		EACH (symbol, &types->symbols) {
			const struct types_dict *dict = &types->dicts.items[symbol->dict];

			if (dict->is_selected != (rank == RANK_OWN) ||
			    !match_name(string_text(shower.strings, symbol->name), name))
				continue;
			*map_at(&shower.symbols, symbol->name) = true;
			shower.out = answers_begin(&shower.answers);
			print_declaration(&shower, symbol->type,
					  text_shown(shower.strings, symbol->name),
					  (struct spot){0});
			fputc(';', shower.out);
			print_size(&shower, symbol->type);
			answers_end(&shower.answers, symbol->type, dict,
				    symbol->entry ? symbol->entry->file : NO_NAME);
			print_underlying(&shower, symbol->type);
		}
	}
	return finish(out, &shower, "symbol with a type", name, err);
}
