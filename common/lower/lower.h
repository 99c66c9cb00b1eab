/*
 * Lowering restates a unit in the terms of the output's format, before it is merged: one spelling
 * for each base type, one array index type, bit-fields as that format has them, and nothing that it
 * cannot hold. Types that the format cannot tell apart then merge, and an encoder writes one record
 * for each type that it is given.
 */
#pragma once

#include "common/base/map.h"
#include "common/format/format.h"
#include "common/model/losses.h"
#include "common/model/unit.h"

enum { MAX_BASE_TYPES = 16 };

/* Read-only once made, so threads may share it. */
struct lowering {
	const struct strings *strings;
	struct target target;
	struct kept_facts keeps; /* the format's; a caller may change them before the first unit */
	bool extends_cpu;
	struct map spellings;	/* any spelling's id to 1 + its row in the table of base types */
	struct map flat_counts; /* those of the base's arrays, if it may have flattened them */
	string_id names[MAX_BASE_TYPES]; /* by row, the dialect's own spelling */
};

void lowering_init(struct lowering *lowering, const struct strings *strings, struct target target);
/*
 * For split BTF, whose types must come out like its base's, whichever tool made those: base types
 * take the base's spelling, and `int [2][3]` becomes `int [6]` if the base may have it so.
 */
void lowering_follow_base(struct lowering *lowering, const struct graph *base);
void lowering_free(struct lowering *lowering);

/*
 * Existing ids keep their meaning; a few types may be added. `losses` may be NULL. Afterwards the
 * unit's `char_sign` is known only if the format hides the true sign of a `char` that the unit has.
 */
void lower_unit(const struct lowering *lowering, struct unit *unit, const struct losses *losses);

/*
 * What BTF's verifier asks of types together, which is known only once they are merged: see
 * verifier.c. The types before `first` are a base's, and stay as they are.
 */
void lower_merged_btf(const struct lowering *lowering, struct graph *graph, type_id first,
		      const struct losses *losses);

/* True for `unsigned long` and `long unsigned int`, and the like. */
bool spell_one_base_type(const char *a, const char *b);

/* Whether it may be BTF from pahole before 1.32, which writes `int [2][3]` as `int [6]`. */
bool graph_flattens_arrays(const struct graph *graph, const struct strings *strings,
			   const struct format *format);

bool name_is_bit_int(const char *name);

/* That of the graph's own `char`, whose name is `char_name`, if it has one. */
enum char_sign graph_char_sign(const struct graph *graph, string_id char_name,
			       enum char_sign otherwise);

/* The pointer size that a graph's `long` implies, or 0 if it has none. */
uint8_t graph_implied_pointer_size(const struct graph *graph, const struct strings *strings);

/* The size of a slice of `bits`, as GCC states it. */
static inline uint64_t slice_size(uint32_t bits)
{
	uint64_t size = 1;

	while (size * 8 < bits)
		size *= 2;
	return size;
}

static inline struct type slice_of(type_id base, uint16_t bits)
{
	return (struct type){
		.kind = KIND_SLICE, .ref = base, .size = slice_size(bits), .bits = bits};
}
