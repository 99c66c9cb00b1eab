/*
 * Types in C's declarator syntax. Any graph will do: what is too deep or too long to be read, as a
 * cycle is, becomes `<...>`.
 */
#pragma once

#include "common/base/buffer.h"
#include "common/model/graph.h"

enum { SPELL_MAX_DEPTH = 64 };

enum spell_style {
	SPELL_READABLE,
	SPELL_PLAIN,  /* without BTF's tags and parameter names */
	SPELL_NATIVE, /* as illumos names types: no parameters, and no mark for a missing tag */
	SPELL_EXACT,  /* no limit on the length; the caller's `names` keep within the depth */
};

struct speller {
	const struct graph *graph;
	const struct strings *strings;
	enum spell_style style;
	const string_id *names; /* if set: by type, the text that stands for it, or none */
	struct buffer text;
	uint32_t steps; /* taken for this text */
};

/* The texts last until the next call. `name` may be empty. */
const char *spell(struct speller *speller, type_id id, const char *name);

/* The same in three parts, for a caller that writes out the base: `const `, `int`, ` *name[2]`. */
const char *spell_qualifiers(struct speller *speller, type_id id);
type_id spell_base(const struct speller *speller, type_id id);
const char *spell_declarator(struct speller *speller, type_id id, const char *name);

static inline void speller_free(struct speller *speller)
{
	buffer_free(&speller->text);
}
