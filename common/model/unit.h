/* A unit: one translation unit's types and symbols, whether they came from DWARF or from CTF. */
#pragma once

#include "common/base/error.h"
#include "common/model/graph.h"
#include "common/model/symtab.h"

/* What a unit says about a name. The merger decides which symbol of the output it describes. */
struct unit_symbol {
	uint64_t address, size; /* a size of 0 is unknown */
	/*
	 * Identifies the description within its file. A symbol without a type only lends its
	 * address to the one of the same origin, which LTO leaves in another unit.
	 */
	uint64_t origin;
	string_id name;
	string_id file; /* for a local, the base name of its source, if not that of the unit */
	type_id type;
	uint8_t kind, linkage;
	bool has_address;
	bool size_is_exact; /* it comes from a symbol table, not from the type */
};

enum unit_role {
	UNIT_COMPILED, /* from DWARF: a type that only a discarded symbol needs may go */
	UNIT_STORED,   /* from CTF: every type is kept */
	UNIT_CHILD,    /* the same, from a child dictionary, together with what it cites */
	UNIT_BASE,     /* the dictionary that the output builds on: its ids are fixed */
};

struct unit {
	struct graph graph;
	VEC(struct unit_symbol) symbols;
	string_id name;
	bool is_nameless; /* `name` is only that of the file it was read from */
	enum unit_role role;
};

/* Takes the units that a reader produces. It may change them; they last only for the call. */
struct unit_sink {
	bool (*take)(void *context, struct unit *unit, uint32_t worker, struct error *err);
	void *context;
};

static inline void unit_reset(struct unit *unit, string_id name, enum unit_role role)
{
	graph_reset(&unit->graph);
	unit->symbols.count = 0;
	unit->name = name;
	unit->is_nameless = false;
	unit->role = role;
}

static inline void unit_free(struct unit *unit)
{
	graph_free(&unit->graph);
	vec_free(&unit->symbols);
}
