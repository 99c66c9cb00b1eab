#include "reader/types.h"

#include "common/lower/lower.h"

const struct types_dict *types_owner(const struct types *types, type_id id)
{
	if (!types_file_id(types, id) || types->origins.items[id].dict == NO_DICT)
		return NULL;
	return &types->dicts.items[types->origins.items[id].dict];
}

const char *types_mention(const struct types *types, type_id id)
{
	if (!types_file_id(types, id))
		return "a function's signature";
	const struct type *type = types_get(types, id);
	const string_id text =
		text_intern(types->strings, "type %u (%s%s%.200s)", types_file_id(types, id),
			    kind_name(type->kind), type->name ? " " : "",
			    text_shown(types->strings, type->name));

	return string_text(types->strings, text);
}

bool types_measure(struct types *types, struct error *err)
{
	types->layout.graph = &types->graph;
	types->layout.pointer_size = types->pointer_size;
	types->layout.is_i386 = types->files.items->opened.elf.header.e_machine == EM_386;
	const type_id in_itself = layout_measure(&types->layout);
	const type_id cycle =
		in_itself ? in_itself
			  : graph_order(&types->graph, EDGES_IN_DECLARATORS, &types->order);

	return !cycle || error_set(err, "damaged %s: %s %s", types->format->display_name,
				   types_mention(types, cycle),
				   in_itself ? "contains itself, a cycle that C cannot have"
					     : "is part of a cycle with no struct in it");
}

static void normalise(struct types *types)
{
	struct unit unit = {.graph = types->graph};

	/* These only show which types are held by value. */
	EACH (symbol, &types->symbols)
		if (symbol->kind == SYMBOL_DATA && types->format->dialect.obeys_verifier)
			vec_push(&unit.symbols, {.type = symbol->type});
	normalise_unit(&unit, types->format, types->strings);
	vec_free(&unit.symbols);
}

/* Restates the types as `terms` would have them, but with base types named as in `spelling`. */
static void lower(struct types *types, const struct format *terms, struct kept_facts keeps,
		  const struct format *spelling)
{
	struct target target = types->files.items->opened.target;
	struct unit unit = {.graph = types->graph,
			    .role = UNIT_STORED,
			    .is_from_sun = types->format->dialect.has_sun_spelling};
	struct lowering lowering;

	if (unit.is_from_sun)
		unit.char_sign = sun_char_sign(&types->graph, types->strings);
	target.format = spelling;
	target.pointer_size = types->pointer_size;
	lowering_init(&lowering, types->strings, target);
	lowering.target.format = terms;
	lowering.keeps = keeps;
	lowering.keeps.decl_tags = false;
	lower_unit(&lowering, &unit, NULL);
	types->graph = unit.graph;
	vec_free(&unit.uncacheable);
	lowering_free(&lowering);
}

bool types_settle(struct types *types, enum types_detail detail, struct error *err)
{
	struct kept_facts keeps = format_c.keeps;

	keeps.parameter_names = keeps.type_tags = detail == DETAIL_ANNOTATED;
	keeps.spelling = types->format->dialect.obeys_verifier;
	if (detail == DETAIL_PORTABLE)
		keeps.bit_ints = BIT_INT_AS_BYTES;
	normalise(types);
	lower(types, &format_c, keeps, types->format);
	return types_measure(types, err);
}

/* Lowering walks from each slice to its base, which a long chain would make quadratic. */
static bool shorten_slices(struct types *types, struct error *err)
{
	if (!types_measure(types, err))
		return false;
	EACH (type, &types->graph.types)
		if (type->kind == KIND_SLICE)
			type->ref = layout_base(&types->layout, type->ref);
	return true;
}

/* `terms` ends with the format that can say less. */
static bool settle_in_terms(struct types *types, const struct format *const terms[2],
			    bool flattens_arrays, struct error *err)
{
	normalise(types);
	if (terms[1]->keeps.bit_fields != BIT_FIELD_SLICE && !shorten_slices(types, err))
		return false;
	/*
	 * Of any other two formats, one can say all that the other can. BTF lacks things of its
	 * own.
	 */
	for (int i = terms[0]->dialect.obeys_verifier && terms[0] != terms[1] ? 0 : 1; i < 2; i++) {
		struct kept_facts keeps = terms[i]->keeps;

		keeps.int_indexes = keeps.flattens_arrays =
			flattens_arrays && terms[i]->dialect.obeys_verifier;
		keeps.parameter_names = false;
		keeps.type_tags = terms[1]->keeps.type_tags;
		lower(types, terms[i], keeps, terms[i]);
	}
	return types_measure(types, err);
}

bool types_settle_alike(struct types *first, struct types *second, struct error *err)
{
	const bool first_says_less =
		first->format->expressiveness <= second->format->expressiveness;
	const struct format *const terms[2] = {(first_says_less ? second : first)->format,
					       (first_says_less ? first : second)->format};
	const bool flattens =
		graph_flattens_arrays(&first->graph, first->strings, first->format) ||
		graph_flattens_arrays(&second->graph, second->strings, second->format);

	return (settle_in_terms(first, terms, flattens, err) ||
		error_wrap(err, "%s", first->path)) &&
	       (settle_in_terms(second, terms, flattens, err) ||
		error_wrap(err, "%s", second->path));
}
