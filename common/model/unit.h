/* A unit: one translation unit's types and symbols, whether they came from DWARF or from CTF. */
#pragma once

#include "common/base/error.h"
#include "common/model/layout.h"
#include "common/model/symtab.h"

/* What a description says of where its code or data lies. */
enum place {
	PLACE_NONE,	 /* nothing: a declaration, an inlined function, or a symbol from CTF */
	PLACE_STATIC,	 /* at `address` */
	PLACE_THREAD,	 /* at that offset in each thread's storage */
	PLACE_DISCARDED, /* the linker dropped or folded it */
	PLACE_REMADE,	 /* the compiler keeps it in another form, as an int in one byte */
	PLACE_UNKNOWN,	 /* in a way that we cannot work out */
};

/* Whether a function's code takes its arguments where its type says. Only BTF asks. */
enum passing {
	PASSING_PRESUMED,
	PASSING_CONFIRMED,
	PASSING_RESTATED, /* it does not take the source's, and its type is made to say so */
	PASSING_DOUBTED,  /* it may not, unless something forbade the compiler to change it */
	PASSING_ALTERED,
};

/* What a unit says about a name. The merger decides which symbol of the output it describes. */
struct unit_symbol {
	uint64_t address, size; /* a size of 0 is unknown */
	/*
	 * Identifies the description within its file. A symbol without a type only lends its
	 * address to the one of the same origin, which LTO leaves in another unit.
	 *
	 * For a variable from CTF, the merger keeps here the shape of the struct or union that it
	 * is, since its type gives only the tag, which each unit may define in its own way.
	 */
	uint64_t origin;
	string_id name;
	string_id file;	   /* for a local, the base name of its source, if not that of the unit */
	string_id section; /* of a variable from BTF, whose `address` is then its offset there */
	type_id type;
	uint8_t kind, linkage, place, passing;
	bool size_is_exact : 1; /* it comes from a symbol table, not from the type */
	bool is_open_ended : 1; /* its type ends in a flexible array, so it may be larger */
	bool is_fragment : 1;	/* another range of the function before it, such as its cold part */
};

static inline bool symbol_has_address(const struct unit_symbol *symbol)
{
	return symbol->place == PLACE_STATIC || symbol->place == PLACE_THREAD;
}

enum unit_role {
	UNIT_COMPILED, /* from DWARF: a type that only a discarded symbol needs may go */
	UNIT_STORED,   /* from CTF: every type is kept */
	UNIT_CHILD,    /* the same, from a child dictionary, together with what it refers to */
	UNIT_BASE,     /* the dictionary that the output builds on: its ids are fixed */
};

enum char_sign { CHAR_UNKNOWN, CHAR_SIGNED, CHAR_UNSIGNED };

/* The merger's number for a type that an earlier unit had: see convert/cache/repeats.h. */
typedef uint32_t cached_shape;

enum { NOT_CACHED = 0 };

struct unit {
	struct graph graph;
	VEC(struct unit_symbol) symbols;
	/* Where named types are defined, if that is kept. It is no part of what a type is. */
	VEC(struct type_file {
		type_id type;
		string_id file;
	}) sources;
	/* With `other_languages`: symbols that get no type here, or state an alignment. */
	VEC(struct symbol_note {
		uint64_t address;
		uint8_t alignment; /* see alignment_code() */
	}) notes;
	bool has_only_lines; /* it has code, but describes none of its symbols */
	string_id name;	     /* its source's path, as fully as it is known */
	string_id folder;    /* in which it was compiled, if that is known */
	bool is_nameless;    /* `name` is only that of the file it was read from */
	enum unit_role role;
	uint32_t described_types; /* by its DWARF, at file scope; for statistics */
	enum char_sign char_sign; /* of its plain `char`, where its types do not tell */
	bool is_from_sun; /* it was read from that family, whose `char` is always flagged signed */

	/* The rest is for the cache of repeats: see convert/cache/repeats.h. */
	VEC(cached_shape) repeats; /* the types that it holds beside those of its graph */
	index_list uncacheable;	   /* types that lost something, or depend on other types */
	/* By type: the shapes that are cached already, and afterwards all. It may be short. */
	VEC(cached_shape) cached_shapes;
};

/* Takes the units that a reader produces. It may change them; they last only for the call. */
struct unit_sink {
	/* It refuses an abridged unit if the whole one might have come out differently. */
	bool (*take)(void *context, struct unit *unit, uint32_t worker, struct error *err);
	void *context;
	bool reports_shapes;
};

static inline void unit_reset(struct unit *unit, string_id name, enum unit_role role)
{
	graph_reset(&unit->graph);
	unit->symbols.count = unit->sources.count = unit->repeats.count = 0;
	unit->notes.count = unit->uncacheable.count = unit->cached_shapes.count = 0;
	unit->name = name;
	unit->folder = NO_NAME;
	unit->is_nameless = unit->is_from_sun = false;
	unit->role = role;
	unit->char_sign = CHAR_UNKNOWN;
}

static inline void unit_free(struct unit *unit)
{
	graph_free(&unit->graph);
	vec_free(&unit->symbols);
	vec_free(&unit->sources);
	vec_free(&unit->notes);
	vec_free(&unit->repeats);
	vec_free(&unit->uncacheable);
	vec_free(&unit->cached_shapes);
}
