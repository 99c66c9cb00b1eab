#include "inspect/core/spell.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/base/text.h"

enum { MAX_STEPS = 512, MAX_NAME = 512 };

#define ELIDED "<...>"

/* Outermost first, each at most once. */
struct qualifiers {
	uint8_t kinds[3], count;
};

/* A type taken apart, from the declared name outwards. */
struct chain {
	struct chain_link {
		type_id id;
		struct qualifiers qualifiers; /* of a pointer */
	} links[SPELL_MAX_DEPTH];
	uint32_t count;
	type_id base;
	struct qualifiers qualifiers; /* of the base */
	bool is_cut;
};

static bool is_base(const struct speller *speller, type_id id)
{
	const uint8_t kind = graph_find(speller->graph, id)->kind;

	return (speller->names && speller->names[id]) || kind <= KIND_FLOAT ||
	       (kind >= KIND_STRUCT && kind <= KIND_TYPEDEF);
}

/* A qualifier of an array belongs to its elements. */
static void take_apart(const struct speller *speller, type_id id, struct chain *chain)
{
	struct qualifiers pending = {0};

	chain->count = 0;
	for (uint32_t depth = 0; depth < SPELL_MAX_DEPTH && !is_base(speller, id); depth++) {
		const struct type *type = graph_find(speller->graph, id);

		if (kind_is_qualifier(type->kind)) {
			if (!memchr(pending.kinds, type->kind, pending.count))
				pending.kinds[pending.count++] = type->kind;
		} else if (type->kind != KIND_SLICE && type->kind != KIND_TYPE_TAG) {
			chain->links[chain->count++] = (struct chain_link){id, pending};
			if (type->kind != KIND_ARRAY)
				pending.count = 0;
		}
		id = type->ref;
	}
	chain->base = id;
	chain->qualifiers = pending;
	chain->is_cut = !is_base(speller, id);
}

static void put(struct speller *speller, const char *text)
{
	text_append(&speller->text, text);
}

/* Adds `text`, after a blank unless it follows a star or an opening parenthesis. */
static void put_apart(struct speller *speller, const char *text)
{
	const struct buffer *so_far = &speller->text;

	if (!so_far->size || !strchr("*(", so_far->data[so_far->size - 1]))
		put(speller, " ");
	put(speller, text);
}

static const char *qualifier_word(uint8_t kind)
{
	return kind == KIND_CONST ? "const" : kind == KIND_VOLATILE ? "volatile" : "restrict";
}

static void put_qualifiers(struct speller *speller, const struct chain *chain)
{
	for (uint32_t i = 0; i < chain->qualifiers.count; i++) {
		put(speller, qualifier_word(chain->qualifiers.kinds[i]));
		put(speller, " ");
	}
}

static const char *short_name(const struct speller *speller, string_id name)
{
	return strnlen(string_text(speller->strings, name), MAX_NAME + 1) > MAX_NAME
		       ? ELIDED
		       : text_shown(speller->strings, name);
}

static void put_base(struct speller *speller, const struct chain *chain)
{
	const struct type *type = graph_find(speller->graph, chain->base);

	if (chain->is_cut) {
		put(speller, ELIDED);
		return;
	}
	if (speller->names && speller->names[chain->base]) {
		put(speller, string_text(speller->strings, speller->names[chain->base]));
		return;
	}
	put(speller, type_keyword(type));
	if (type->name)
		put(speller, short_name(speller, type->name));
	else if (!kind_has_tag(type->kind))
		put(speller, "(unknown)");
	else if (speller->style != SPELL_NATIVE)
		put(speller, "{...}");
}

static void put_type(struct speller *speller, type_id id, const char *name, uint32_t depth);

// NOLINTNEXTLINE(misc-no-recursion): no deeper than SPELL_MAX_DEPTH
static void put_parameters(struct speller *speller, const struct type *function, uint32_t depth)
{
	const bool is_variadic = function->flags & TYPE_VARIADIC;

	if (speller->style == SPELL_NATIVE)
		return;
	for (uint32_t i = 0; i < function->count; i++) {
		put(speller, i ? ", " : "");
		if (depth == SPELL_MAX_DEPTH ||
		    (speller->steps > MAX_STEPS && speller->style != SPELL_EXACT)) {
			put(speller, ELIDED);
			return;
		}
		const struct member *parameter = &graph_find_members(speller->graph, function)[i];

		put_type(speller, parameter->type,
			 speller->style == SPELL_PLAIN ? "" : short_name(speller, parameter->name),
			 depth + 1);
	}
	if (function->count)
		put(speller, is_variadic ? ", ..." : "");
	else
		put(speller, is_variadic ? "" : "void");
}

static uint8_t link_kind(const struct speller *speller, const struct chain *chain, uint32_t i)
{
	return graph_find(speller->graph, chain->links[i].id)->kind;
}

/* Whether link `i` is a pointer to an array or a function, which bind more tightly. */
static bool needs_parentheses(const struct speller *speller, const struct chain *chain, uint32_t i)
{
	return link_kind(speller, chain, i) == KIND_POINTER && i + 1 < chain->count &&
	       link_kind(speller, chain, i + 1) != KIND_POINTER;
}

/* The tags on what a pointer points to go before its star, innermost first. */
static void put_tags(struct speller *speller, type_id pointer)
{
	const struct graph *graph = speller->graph;
	const struct type *tags[SPELL_MAX_DEPTH];
	uint32_t count = 0;

	for (const struct type *tag = graph_find(graph, graph_find(graph, pointer)->ref);
	     tag->kind == KIND_TYPE_TAG && count < SPELL_MAX_DEPTH;
	     tag = graph_find(graph, tag->ref))
		tags[count++] = tag;
	speller->steps += count;
	while (count--) {
		const bool is_attribute = tags[count]->flags & TYPE_ATTRIBUTE;

		put_apart(speller,
			  is_attribute ? "__attribute__((" : "__attribute__((btf_type_tag(\"");
		put(speller, short_name(speller, graph_find_members(graph, tags[count])->name));
		put(speller, is_attribute ? "))" : "\")))");
	}
}

static void put_pointers(struct speller *speller, const struct chain *chain)
{
	for (uint32_t i = chain->count; i-- > 0;) {
		const struct qualifiers *qualifiers = &chain->links[i].qualifiers;

		if (link_kind(speller, chain, i) != KIND_POINTER)
			continue;
		if (speller->style != SPELL_PLAIN)
			put_tags(speller, chain->links[i].id);
		put_apart(speller, needs_parentheses(speller, chain, i) ? "(*" : "*");
		for (uint32_t q = qualifiers->count; q-- > 0;)
			put_apart(speller, qualifier_word(qualifiers->kinds[q]));
	}
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than SPELL_MAX_DEPTH
static void put_declarator(struct speller *speller, const struct chain *chain, const char *name,
			   uint32_t depth)
{
	put_pointers(speller, chain);
	if (*name || (chain->count && link_kind(speller, chain, 0) != KIND_POINTER))
		put_apart(speller, name);
	for (uint32_t i = 0; i < chain->count; i++) {
		const struct type *type = graph_find(speller->graph, chain->links[i].id);
		char bounds[sizeof "[18446744073709551615]"];

		if (type->kind == KIND_ARRAY) {
			snprintf(bounds, sizeof bounds, "[%" PRIu64 "]", type->size);
			put(speller, bounds);
		} else if (type->kind == KIND_FUNCTION) {
			put(speller, "(");
			put_parameters(speller, type, depth);
			put(speller, ")");
		} else if (needs_parentheses(speller, chain, i)) {
			put(speller, ")");
		}
	}
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than SPELL_MAX_DEPTH
static void put_type(struct speller *speller, type_id id, const char *name, uint32_t depth)
{
	struct chain chain;

	take_apart(speller, id, &chain);
	speller->steps += 1 + chain.count;
	put_qualifiers(speller, &chain);
	put_base(speller, &chain);
	put_declarator(speller, &chain, name, depth);
}

static void restart(struct speller *speller)
{
	speller->text.size = 0;
	speller->steps = 0;
}

const char *spell(struct speller *speller, type_id id, const char *name)
{
	restart(speller);
	put_type(speller, id, name, 0);
	return text_of(&speller->text);
}

const char *spell_qualifiers(struct speller *speller, type_id id)
{
	struct chain chain;

	restart(speller);
	take_apart(speller, id, &chain);
	put_qualifiers(speller, &chain);
	return text_of(&speller->text);
}

type_id spell_base(const struct speller *speller, type_id id)
{
	struct chain chain;

	take_apart(speller, id, &chain);
	return chain.base;
}

const char *spell_declarator(struct speller *speller, type_id id, const char *name)
{
	struct chain chain;

	restart(speller);
	take_apart(speller, id, &chain);
	put_declarator(speller, &chain, name, 0);
	return text_of(&speller->text);
}
