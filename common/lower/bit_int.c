/*
 * C23's _BitInt(7) takes a byte, whose eighth bit may hold anything. A reader that took all eight
 * would show a wrong value, so the type gets its true width, or else becomes plain bytes. GCC and
 * Clang 22 put the width in the name; earlier Clang does not give it at all.
 */
#include <inttypes.h>

#include "common/lower/pass.h"

bool name_is_bit_int(const char *name)
{
	return strstr(name, "_BitInt") || strstr(name, "_ExtInt");
}

/* 0 if the name has none that fits. */
static uint16_t stated_width(const struct pass *pass, const struct type *type)
{
	const char *number = strchr(pass_text(pass, type->name), '(');
	const unsigned long width = number ? strtoul(number + 1, NULL, 10) : 0;

	return width <= MIN(8 * type->size, UINT16_MAX) ? (uint16_t)width : 0;
}

/* A bit-field has its own width, and needs only the sign of an integer under it. */
static void keep_bit_fields(struct pass *pass)
{
	for (type_id id = 1; id < pass->graph->types.count; id++) {
		if (graph_type(pass->graph, id)->kind != KIND_SLICE)
			continue;
		struct type base = *graph_type(
			pass->graph, gauge_resolve(&pass->gauge, graph_type(pass->graph, id)->ref));

		if (!(base.flags & TYPE_BIT_PRECISE))
			continue;
		SCOPED char *name =
			text_format("__%sint%" PRIu64, base.encoding & INTEGER_SIGNED ? "" : "u",
				    8 * base.size);

		base.name = string_intern(pass->lowering->strings, name);
		base.flags = 0;
		base.bits = (uint16_t)(8 * base.size);
		base.bit_offset = 0;
		const type_id whole = graph_add(pass->graph, base);

		graph_type(pass->graph, id)->ref = whole;
		vec_push(&pass->unit->uncacheable, id);
	}
}

static void lower_bit_int(struct pass *pass)
{
	struct type *type = graph_type(pass->graph, pass->subject);
	const uint16_t width = stated_width(pass, type);
	const enum bit_int_form form = pass->keeps->bit_ints;
	const struct type old = *type;

	if (form == BIT_INT_AS_GIVEN || width == 8 * type->size ||
	    (width && form == BIT_INT_EXACT)) {
		type->bits = width ? width : type->bits;
		if (pass->lowering->target.big_endian)
			type->bit_offset = (uint8_t)(8 * type->size - type->bits);
		return;
	}
	struct type bytes = pass_bytes(pass, old.size);

	if (width)
		bytes = (struct type){.kind = KIND_TYPEDEF,
				      .name = old.name,
				      .ref = graph_add(pass->graph, bytes)};
	*graph_type(pass->graph, pass->subject) = bytes;
	pass_lose(pass, LOSS_TYPE, "'%s' is written as %" PRIu64 " plain bytes, since %s",
		  pass_text(pass, old.name), old.size,
		  width ? "the format has no such width" : "the compiler does not give its width");
}

void lower_bit_ints(struct pass *pass)
{
	if (pass->keeps->bit_ints != BIT_INT_AS_GIVEN)
		keep_bit_fields(pass);
	for (pass->subject = 1; pass->subject < pass->graph->types.count; pass->subject++)
		if (graph_type(pass->graph, pass->subject)->flags & TYPE_BIT_PRECISE)
			lower_bit_int(pass);
	gauge_free(&pass->gauge);
}
