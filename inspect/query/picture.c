/*
 * A struct's bytes as SVG, in rows that read like a hex dump. A member that fills many rows has the
 * middle ones drawn as one, so the picture grows with the members and not with the bytes.
 */
#include <inttypes.h>

#include "inspect/core/match.h"
#include "inspect/core/spell.h"
#include "inspect/query/query.h"

/* In pixels. */
enum { MARGIN = 64, ROWS_WIDTH = 768, WIDTH = 944, ROW_HEIGHT = 24, GLYPH_WIDTH = 7 };
enum { SMALL_SIZE = 128, USUAL_CACHELINE = 64, SHADES = 4 };

static const char style_sheet[] =
	"<style>text{font:11.5px 'DejaVu Sans Mono',monospace;fill:#222}rect{stroke:#fff}\n"
	".m0{fill:#bcd9f2}.m1{fill:#c9e7cb}.m2{fill:#dfd3f0}.m3{fill:#f5e6b8}\n"
	".hole{fill:#f08a7e}.padding{fill:#d9d9d9}.head{font-size:14px;font-weight:bold}\n"
	".offset{text-anchor:end;fill:#666}.line{fill:#666}path{stroke:#222}</style>\n";

struct painter {
	const struct types *types;
	struct speller speller;
	FILE *out;
	uint64_t line_size, row_bits;
	uint64_t y;    /* of the current row's bottom */
	uint64_t line; /* 1 + the cache line that it lies in */
};

/* `text` has been through text_escape(). It is cut to `room` characters. */
static void put_xml(FILE *out, const char *text, size_t room)
{
	for (const char *start = text; *text && room--; start = text) {
		const uint32_t code = text_next_character(&text);

		if (!room && *text)
			fputs("&#8230;", out);
		else if (code == 0xfffe || code == 0xffff)
			fputs("&#65533;", out);
		else if (code > 127 || strchr("<>&", *start))
			fprintf(out, "&#%u;", code);
		else
			fputc(*start, out);
	}
}

static void put_text(const struct painter *painter, const char *class, double x, const char *text,
		     size_t room)
{
	fprintf(painter->out, "<text class='%s' x='%.0f' y='%" PRIu64 "'>", class, x,
		painter->y - 8);
	put_xml(painter->out, text, room);
	fputs("</text>\n", painter->out);
}

static void begin_row(struct painter *painter, uint64_t byte)
{
	const bool begins_line = painter->line != byte / painter->line_size + 1;
	SCOPED char *label = text_format("cache line %" PRIu64, byte / painter->line_size);

	if (begins_line)
		fprintf(painter->out, "<path d='M%d %" PRIu64 ".5H%d'/>\n", MARGIN,
			(painter->y += 5) - 3, WIDTH - 8);
	painter->y += ROW_HEIGHT;
	painter->line = byte / painter->line_size + 1;
	put_text(painter, "offset", MARGIN - 6, text_of_number(byte, false).digits, SIZE_MAX);
	if (begins_line)
		put_text(painter, "line", MARGIN + ROWS_WIDTH + 4, label, SIZE_MAX);
}

/* The label is `full` where that fits. A browser shows it too when the pointer is over the span. */
static void draw_span(struct painter *painter, uint64_t from, uint64_t to, const char *class,
		      const char *name, const char *full)
{
	const uint64_t row = painter->row_bits, bits = to - from;
	const uint64_t amount = bits % 8 ? bits : bits / 8;
	const double scale = (double)ROWS_WIDTH / (double)row;

	for (uint64_t at = from, step; at < to; at += step) {
		const uint64_t width = MIN(to - at, row - at % row), rows = (to - at) / row;
		const double x = MARGIN + (double)(at % row) * scale;
		const size_t room = (size_t)((double)width * scale - 2) / GLYPH_WIDTH;

		step = at > from && rows > 2 ? (rows - 1) * row : width;
		SCOPED char *skipped = text_format("... %" PRIu64 " bytes ...", step / 8);

		if (at % row == 0)
			begin_row(painter, at / 8);
		fprintf(painter->out,
			"<rect class='%s' x='%g' y='%" PRIu64 "' width='%g' height='%d'><title>",
			class, x, painter->y - ROW_HEIGHT, (double)width * scale, ROW_HEIGHT);
		put_xml(painter->out, full, SIZE_MAX);
		fprintf(painter->out, ": %" PRIu64 " %s%s at %" PRIu64 "</title></rect>\n", amount,
			bits % 8 ? "bit" : "byte", text_plural(amount), from / 8);
		if (room > 1)
			put_text(painter, "name", x + 2,
				 step > width		? skipped
				 : strlen(full) <= room ? full
							: name,
				 room);
	}
}

static void draw_field(struct painter *painter, const struct field *field, uint64_t start,
		       uint32_t index)
{
	const struct types *types = painter->types;
	const struct type *type = types_resolve(types, field->type);
	const char *name = text_shown(types->strings, field->name);
	const char class[] = {'m', (char)('0' + index % SHADES), 0};
	SCOPED char *full =
		text_format("%s%s%s", spell(&painter->speller, field->type, name),
			    field->is_bit_field ? ":" : "",
			    field->is_bit_field ? text_of_number(field->bits, false).digits : "");

	/* An anonymous member is known by its own first. */
	if (!*name && kind_is_record(type->kind) && type->count)
		name = text_shown(types->strings, types_field(types, type, 0).name);
	draw_span(painter, start, field->offset + field->bits, class, *name ? name : full, full);
}

/* Of the room from `end` to `next`, `gap` tells which part is no rest of a bit-field's word. */
static void draw_gap(struct painter *painter, uint64_t end, uint64_t next, uint64_t first_byte,
		     struct gap gap, const char *name)
{
	const uint64_t start = gap.bytes ? MAX(end, MIN(8 * first_byte, next)) : next;
	const uint64_t stop = MAX(start, MIN(8 * (first_byte + gap.bytes), next));

	draw_span(painter, end, start, "padding", "unused", "unused");
	draw_span(painter, start, stop, name, name, name);
	draw_span(painter, MAX(end, stop), next, "padding", "unused", "unused");
}

/* Each member of a union gets rows of its own. */
static void draw_record(struct painter *painter, const struct type *record)
{
	const uint64_t size = bits_in(record->size);
	struct gap_totals gaps = {0};
	uint64_t end = 0;

	painter->row_bits = record->size <= SMALL_SIZE ? 64 : 256;
	painter->line = 0;
	for (uint32_t i = 0; i <= record->count; i++) {
		const uint64_t first_byte = gaps.used_bytes;
		const struct gap gap = layout_next_gap(&painter->types->layout, record, i, &gaps);

		if (i == record->count) {
			draw_gap(painter, end, size, first_byte, gap, "padding");
			break;
		}
		const struct field field = types_field(painter->types, record, i);

		if (record->kind == KIND_UNION && i) {
			draw_span(painter, end, size, "padding", "unused", "unused");
			end = 0;
		}
		draw_gap(painter, end, field.offset, first_byte, gap, "hole");
		draw_field(painter, &field, MAX(end, field.offset), i);
		end = MAX(end, field.offset + field.bits);
	}
}

static void draw_type(struct painter *painter, type_id id, struct show_style style)
{
	const struct types *types = painter->types;
	const struct type *type = types_resolve(types, id);
	const struct type *shown = reorder_result(types, style.reordered, type);
	const struct gap_totals gaps = layout_gaps(&types->layout, shown);
	SCOPED char *heading = text_format(
		"%s: %" PRIu64 " bytes, %" PRIu64 " in holes, %" PRIu64 " of padding%s%s",
		spell(&painter->speller, id, ""), shown->size, gaps.hole_bytes, gaps.padding,
		style.reordered ? "; " : "",
		style.reordered ? reorder_verdict(types, type, shown) : "");

	painter->y += ROW_HEIGHT + 8;
	put_text(painter, "head", 8, heading, SIZE_MAX);
	draw_record(painter, shown);
}

bool picture_print(FILE *out, const struct types *types, struct show_style style,
		   const char *const *names, uint32_t count, struct error *err)
{
	SCOPED bool *is_wanted = match_types(types, names, count, err);
	SCOPED uint64_t *digests = graph_digests(&types->graph, 0);
	SCOPED struct map drawn = {0};
	struct answers body = {.types = types};
	struct painter painter = {types,
				  {.graph = &types->graph, .strings = types->strings},
				  answers_begin(&body),
				  .line_size = style.cacheline ? style.cacheline : USUAL_CACHELINE};

	for (type_id id = 1; is_wanted && id < types->graph.types.count; id++)
		if (is_wanted[id] && kind_is_record(types_resolve(types, id)->kind) &&
		    !(*map_at(&drawn, digests[types_bare(types, id)]))++)
			draw_type(&painter, id, style);
	answers_end(&body, NO_TYPE, NULL, NO_NAME);
	if (painter.y)
		fprintf(out,
			"<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%" PRIu64
			"' viewBox='0 0 %d %" PRIu64 "'>\n%s<rect width='100%%' height='100%%' "
			"fill='#fff'/>\n%s</svg>\n",
			WIDTH, painter.y + 8, WIDTH, painter.y + 8, style_sheet,
			string_text(types->strings, body.all.items->text));
	answers_free(&body);
	speller_free(&painter.speller);
	return painter.y ||
	       (is_wanted && error_set(err, "'%s' is no struct or union to draw", *names));
}
