/* What only BTF needs of an entry's descendants. Both readers leave these to the one scanner. */
#pragma once

#include "convert/dwarf/abbrev.h"

/* Clang's record of a btf_type_tag or btf_decl_tag attribute. */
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
	VEC(struct annotation) annotations;
	VEC(struct parameter) parameters;
	VEC(entry_ref) types; /* the tags and typedefs that are defined anywhere within */
};

/* The context's abbreviations are loaded, with `reads_bodies` set. Errors do not name the unit. */
bool body_read(struct body *body, const struct abbrev_cache *cache, struct unit_context *context,
	       entry_ref ref, struct error *err);
void body_free(struct body *body);
