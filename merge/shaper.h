/* Finds the shape of each type of a unit. This is the merger's hot path. */
#pragma once

#include "common/base/map.h"
#include "common/model/unit.h"
#include "merge/shape.h"

/* One worker's scratch memory. Zero it, then set the first three fields. */
struct shaper {
	const struct intern_pool *shapes;
	const struct strings *strings;
	bool keeps_all_types; /* even one without a name whose only variable is not listed */
	/* The results, good until the next unit. */
	VEC(struct shaped {
		shape_id shape;
		shape_id cited_as; /* its tag, or else its shape */
		uint32_t variant;
		bool is_cited;
		uint8_t state;
	}) types;
	held_list held; /* distinct shapes, in the order of the unit's types */

	VEC(struct shape_mark {
		uint32_t held_in, defined_in; /* which listing, counted from 1 */
		uint32_t position;
		shape_id definition;
	}) marks;
	/* By shape: the pointer to it and its const, which are a third of all types. */
	VEC(struct wrappers { shape_id pointer, constant; }) wrappers;
	uint32_t listing;
	struct intern_trail trail;
	struct map names, clashes;
	index_list definitions; /* of tags */
	VEC(struct shaper_frame {
		type_id id;
		uint32_t edge;
	}) stack;
	VEC(struct member) scratch;
};

/* May rewrite the unit's edges, so that each name has one visible definition. */
bool shape_unit(struct shaper *shaper, struct unit *unit, struct error *err);
void shaper_free(struct shaper *shaper);

/* Interns the shape that stands for NO_TYPE. Call it on a new pool. */
void shapes_init(struct intern_pool *shapes);

/* A hash of what a type says itself, edges and flags aside, that is the same in every run. */
uint64_t hash_own_fields(const struct strings *strings, const struct type *type,
			 const struct member *members);
