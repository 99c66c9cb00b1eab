/* A family: the merger's result, a parent dictionary and its children. */
#pragma once

#include "common/model/layout.h"
#include "common/model/ledger.h"
#include "common/model/symtab.h"

struct dict_symbol {
	uint64_t address, size;
	string_id name;
	string_id section; /* if set, `address` is an offset in it */
	type_id type;
	uint8_t kind, linkage;
	bool is_thread_local;
	bool is_unlisted;  /* by the symbol table, if there is one */
	bool by_name;	   /* tables keyed by name hold it; at most one of a name in a dictionary */
	bool is_outranked; /* another of its name, with another type, holds the name */
	bool is_yielding;  /* it is left out of the index, for a global in another child */
	bool by_address;   /* it is known to be the symbol table's entry of this name and address */
	bool is_copy; /* for a second module that has the same code; the ledger counts it once */
};

struct dict {
	string_id name;	     /* its name in an archive; unique in the family */
	string_id unit_name; /* none for a parent of several units */
	type_id first;	     /* its types are a range of the family's graph */
	uint32_t count;
	VEC(struct dict_symbol) symbols;
};

/*
 * The parent comes first, and its types start at 1. It refers to only itself; a child refers to
 * itself and the parent. Types outside every range are function signatures, which the Sun dialects
 * write out at each symbol.
 */
struct family {
	struct graph graph;
	VEC(struct dict) dicts;
};

/* A name with more than one definition. */
struct conflict {
	const char *keyword; /* "struct " and so on */
	const char *name;
	uint32_t variants;
};

/* How a family came about. */
struct merge_summary {
	uint32_t units;
	uint64_t types_in;
	uint64_t repeats; /* which depends on the threads */
	struct ledger ledger;
	VEC(struct conflict) conflicts;
};

static inline void merge_summary_free(struct merge_summary *summary)
{
	vec_free(&summary->conflicts);
}

static inline void family_free(struct family *family)
{
	EACH (dict, &family->dicts)
		vec_free(&dict->symbols);
	vec_free(&family->dicts);
	graph_free(&family->graph);
}
