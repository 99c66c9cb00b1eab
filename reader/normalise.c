#include "reader/normalise.h"

#include "common/base/file.h"
#include "common/lower/lower.h"

/* illumos writes `int:5` and FreeBSD `int bitfield`, or just `int` with fewer bits. */
static void recognise_bit_field(const struct strings *strings, struct type *type)
{
	const char *name = string_text(strings, type->name);
	const char *suffix = strrchr(name, ':');

	if (!suffix && text_ends_with(name, " bitfield"))
		suffix = strrchr(name, ' ');
	if (suffix)
		type->name = string_intern_sized(strings, name, (size_t)(suffix - name));
	if (suffix || (type->bits && type->bits < type->size * 8 && !name_is_bit_int(name))) {
		type->flags = TYPE_BIT_FIELD;
		type->visibility = HIDDEN;
	}
}

/* In the Sun family the root bit only says that a type was met at the top level. */
static void normalise_sun(struct graph *graph, const struct strings *strings)
{
	SCOPED struct map defined = {0};

	EACH (type, &graph->types) {
		if (is_undefined_enum(type))
			*type = (struct type){.kind = KIND_FORWARD,
					      .encoding = KIND_ENUM,
					      .name = type->name,
					      .visibility = type->visibility};
		if (kind_has_tag(type->kind) && defines_name(type))
			*map_at(&defined, type_name_key(type)) = true;
	}
	EACH (type, &graph->types) {
		if (type->kind == KIND_INTEGER || type->kind == KIND_FLOAT ||
		    (type->kind == KIND_FORWARD && !map_get(&defined, type_name_key(type))))
			type->visibility = VISIBLE;
		if (type->kind == KIND_INTEGER)
			recognise_bit_field(strings, type);
	}
}

enum char_sign sun_char_sign(const struct graph *graph, const struct strings *strings)
{
	return graph_char_sign(graph, string_intern(strings, "signed char"), CHAR_UNKNOWN)
		       ? CHAR_UNSIGNED
		       : CHAR_UNKNOWN;
}

static bool bears_name(uint8_t kind)
{
	return kind <= KIND_FLOAT || (kind >= KIND_STRUCT && kind <= KIND_TYPEDEF);
}

/* Whether only a declaration may be behind it: an empty enum, or a type of a distilled base. */
static bool may_be_declaration(const struct type *type)
{
	return is_undefined_enum(type) || (kind_has_tag(type->kind) && type->visibility == HIDDEN);
}

/* What is held by value keeps its size. */
static void restore_forwards(struct unit *unit)
{
	struct graph *graph = &unit->graph;
	struct gauge gauge = {.graph = graph};
	SCOPED bool *is_held = NEW(bool, graph->types.count);
	index_list aliases = {0}, declarations = {0};

	EACH (symbol, &unit->symbols)
		is_held[symbol->type] = true;
	for (type_id id = 1; id < graph->types.count; id++) {
		const struct type *type = graph_type(graph, id);

		if (kind_is_alias(type->kind))
			vec_push(&aliases, id);
		else if (may_be_declaration(type))
			vec_push(&declarations, id);
		else if (kind_is_record(type->kind) || type->kind == KIND_ARRAY)
			for (uint32_t edge = 0; edge <= type->count; edge++)
				is_held[*graph_edge(graph, id, edge)] = true;
	}
	EACH (id, &aliases)
		if (is_held[*id] && declarations.count)
			is_held[gauge_resolve(&gauge, *id)] = true;
	EACH (id, &declarations) {
		struct type *type = graph_type(graph, *id);

		if (!is_held[*id])
			*type = (struct type){
				.kind = KIND_FORWARD, .encoding = type->kind, .name = type->name};
	}
	gauge_free(&gauge);
	vec_free(&aliases);
	vec_free(&declarations);
}

/* BTF's producers seldom mark a character, and old ones give a bit-field a narrow integer. */
static void normalise_integer(struct type *type, const struct dialect *dialect,
			      const struct strings *strings)
{
	const char *name = string_text(strings, type->name);

	if (dialect->obeys_verifier && type->size == 1 && text_ends_with(name, "char"))
		type->encoding |= INTEGER_CHAR;
	if ((!dialect->has_sun_spelling && type->visibility == HIDDEN) ||
	    (dialect->obeys_verifier && type->bits < type->size * 8))
		recognise_bit_field(strings, type);
	if (name_is_bit_int(name) && !(type->flags & TYPE_BIT_FIELD))
		type->flags |= TYPE_BIT_PRECISE;
}

void normalise_types(struct graph *graph, const struct format *format,
		     const struct strings *strings)
{
	EACH (type, &graph->types) {
		/* GCC names a function's type after the function. */
		type->name = bears_name(type->kind) ? type->name : NO_NAME;
		if (type->visibility != VISIBLE && !type->name)
			type->visibility = VISIBLE;
		for (uint32_t i = 0;
		     type->kind == KIND_ENUM && !format->keeps.wide_enumerators && i < type->count;
		     i++)
			if ((int64_t)graph_members(graph, type)[i].value < 0)
				type->encoding = INTEGER_SIGNED;
		if (type->kind == KIND_FORWARD && !kind_has_tag(type->encoding))
			type->encoding = KIND_STRUCT;
		if (type->kind == KIND_INTEGER)
			normalise_integer(type, &format->dialect, strings);
	}
	if (format->dialect.has_sun_spelling)
		normalise_sun(graph, strings);
}

void normalise_unit(struct unit *unit, const struct format *format, const struct strings *strings)
{
	normalise_types(&unit->graph, format, strings);
	unit->is_from_sun = format->dialect.has_sun_spelling;
	if (unit->is_from_sun)
		unit->char_sign = sun_char_sign(&unit->graph, strings);
	if (format->dialect.obeys_verifier)
		restore_forwards(unit);
}
