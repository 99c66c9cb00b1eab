/* What the files that lower a unit share. */
#pragma once

#include "common/lower/lower.h"

/* The work on one unit. */
struct pass {
	const struct lowering *lowering;
	const struct format *format;
	const struct kept_facts *keeps;
	struct unit *unit;
	struct graph *graph;
	const struct losses *losses; /* may be NULL */
	struct gauge gauge;
	string_id names[MAX_BASE_TYPES]; /* by row */
	type_id subject;		 /* the type being lowered */
	type_id index_type;
	bool has_odd_index;	   /* the unit's own type of that name is not the usual one */
	uint32_t spare_index;	   /* a member that the arrays which we add share */
	struct map enums;	   /* by name; filled on first use */
	struct map enum_encodings; /* by the base of a slice: 1 + the encoding of its bit-fields */
	bool has_enums, has_bit_ints;
	enum char_sign char_sign; /* the true one */
};

/* Says that the subject must be lowered in every unit that has it: see `struct unit`. */
static inline void pass_forbid_caching(const struct pass *pass)
{
	vec_push(&pass->unit->uncacheable, pass->subject);
}

#define pass_lose(pass, kind, ...)                                                                 \
	(pass_forbid_caching(pass),                                                                \
	 (pass)->losses ? losses_add((pass)->losses, kind, (pass)->unit->name, __VA_ARGS__)        \
			: (void)0)

/* A name, for a message. */
static inline const char *pass_text(const struct pass *pass, string_id name)
{
	return name ? string_text(pass->lowering->strings, name) : "(anonymous)";
}

/* Plain bytes, to stand in for what the format cannot say. */
struct type pass_bytes(const struct pass *pass, uint64_t size);

/* Takes out the tags, parameter names and floats that the format has no place for. */
void drop_unkept_facts(struct pass *pass);
/* For a unit that has some type of TYPE_BIT_PRECISE. */
void lower_bit_ints(struct pass *pass);
/* Leaves only what the kernel's verifier accepts. */
void lower_to_btf(struct pass *pass);
