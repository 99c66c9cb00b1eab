/* Finds the shape of each type of a unit. This is the merger's hot path. */
#pragma once

#include "common/model/unit.h"
#include "merge/shape_list.h"

/* One worker's scratch memory. Zero it, then set the first two fields and those of `list`. */
struct shaper {
	const struct intern_pool *shapes;
	const struct strings *strings;
	/* The results, good until the next unit. */
	VEC(struct shaped {
		shape_id shape;
		shape_id referenced_as; /* its tag, or else its shape */
		uint32_t variant;
		bool is_referenced;
		bool is_uncacheable; /* it, or what it reaches without passing a tag */
		bool spoils_referrers;
		uint8_t state;
	}) types;
	struct shape_list list;

	/*
	 * Something was decided by the unit as a whole, or by the order of its types. So its shapes
	 * are no good as cached shapes, and if it is abridged, they may be wrong.
	 */
	bool needs_whole_unit;
	bool is_abridged;
	struct intern_trail trail;
	struct map ordinals, variants;
	index_list definitions; /* of tags */
	VEC(struct shaper_frame {
		type_id id;
		uint32_t edge;
	}) stack;
	VEC(struct member) scratch;
};

/*
 * May rewrite the unit's edges, so that each name has one visible definition. An abridged unit
 * fails if `needs_whole_unit`, which tells the converter to send it again whole.
 */
bool shape_unit(struct shaper *shaper, struct unit *unit, struct error *err);
/* Tells the converter each type's shape, for its cache of repeats. */
void shaper_report_shapes(const struct shaper *shaper, struct unit *unit);
void shaper_free(struct shaper *shaper);

/* Interns the shape that stands for NO_TYPE. Call it on a new pool. */
void shapes_init(struct intern_pool *shapes);

/* A hash of what a type says itself, edges and flags aside, that is the same in every run. */
uint64_t hash_own_fields(const struct strings *strings, const struct type *type,
			 const struct member *members);
