/* What the scan of a unit passes over, and is read only on demand. */
#pragma once

#include "convert/dwarf/abbrev.h"

/* ---- body.c ---- */

/* What only BTF needs of an entry's descendants. Both readers leave these to the one scanner. */

/*
 * A btf_type_tag or btf_decl_tag attribute. Clang makes each a child of what it is on. GCC refers
 * from there to a *chain* of entries elsewhere, which starts with the last in the source.
 */
struct annotation {
	string_id text;
	uint32_t part; /* 1 + the index of the member or parameter that has it; 0 for the entry */
	bool is_type_tag;
};

/* How a function's code finds one parameter. */
struct parameter {
	entry_ref origin;	   /* 0 if it is described in place */
	struct attribute location; /* of no form if there is none */
	bool is_constant;
};

struct body {
	VEC(struct annotation) annotations; /* in the source's order */
	VEC(struct annotation_chain {
		entry_ref first;
		uint32_t part;
	}) chains; /* whose annotations are still to be added */
	VEC(struct parameter) parameters;
};

struct scanner;

/*
 * Passes over a function's children, which are most of a unit and so are walked only this once. It
 * lists the tags and typedefs among them, and if the context asks, what they call directly. It also
 * sets `parts_size`, at which later readers stop.
 */
void body_survey(struct scanner *scanner, struct entry *function, struct entries *entries);

/* The context's abbreviations are loaded, with `reads_bodies` set. Errors do not name the unit. */
bool body_read(struct body *body, const struct abbrev_cache *cache, struct unit_context *context,
	       entry_ref ref, uint32_t parts_size, struct error *err);
/* Adds the annotation at `*link`, and moves that on to the next of its chain, or to 0. */
bool body_read_link(struct body *body, const struct abbrev_cache *cache,
		    struct unit_context *context, entry_ref *link, uint32_t part,
		    struct error *err);
void body_free(struct body *body);

/* ---- facts.c ---- */

/* What only an ABI check needs of an entry. It is read apart, so that other runs pay nothing. */

struct entry_facts {
	uint64_t alignment; /* the largest that it or a member states */
	uint64_t file;	    /* an index into its unit's files */
	uint8_t convention;
	bool has_file, is_vector;
	bool is_beyond_c; /* a struct of C++ with a base, a method, a static member or the like */
};

/* Damage gives no facts; the reader that made the entry has reported it. */
struct entry_facts facts_read(const struct abbrev_cache *cache, struct unit_context *context,
			      entry_ref ref, bool is_cxx);

/* Lists by index the base names in the line table at `offset`, as far as they can be read. */
void facts_read_files(struct unit_context *context, uint64_t offset, index_list *names);
