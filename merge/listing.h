/*
 * Lists the distinct shapes that a unit holds: those of its graph, and of its repeats. Most of what
 * a repeat cites is glue that decides nothing, so that is left out until view_complete() needs it.
 */
#pragma once

#include "common/base/map.h"
#include "merge/shape.h"

/* One worker's. Zero it, then set the first three fields. */
struct listing {
	const struct intern_pool *shapes;
	bool keeps_all_types; /* even one without a name whose only variable is not listed */
	bool lists_all_glue;

	held_list held;	    /* in the order in which they were added */
	struct map clashes; /* the keys of the names that they define in two ways */

	uint32_t stamp; /* even, and new for each unit */
	/* By shape: the stamp of the last unit that held it, plus 1 if something there cites it. */
	index_list stamps;
	VEC(struct shape_note {
		/* The shape that keeps track of its name: a tag, or else the first of that name. */
		shape_id registrar;
		shape_id definition;		   /* of a registrar: the latest */
		shape_id bare;			   /* it, without typedefs and qualifiers */
		uint32_t first_cited, cited_count; /* a range of `cited` */
		shape_id last_citer;
	}) notes;
	VEC(shape_id) cited;
	struct map registrars; /* by ordinary name */
};

/* Whether it may claim a name, or be kept for its own sake, as a flattened array's row is. */
static inline bool listing_is_notable(const struct listing *listing, const struct shape *shape)
{
	return shape_is_anchor(shape) || shape->type.kind == KIND_ENUM ||
	       (listing->keeps_all_types &&
		(kind_is_record(shape->type.kind) || shape->type.kind == KIND_ARRAY));
}

/* Starts with the repeats and what they cite, and makes room for `more`. */
void listing_begin(struct listing *listing, const shape_id *repeats, uint32_t count, uint32_t more);

static inline void listing_add(struct listing *listing, shape_id id, bool is_cited)
{
	uint32_t *stamp = &listing->stamps.items[id];
	const bool is_new = *stamp < listing->stamp;

	/* Whether it is new cannot be predicted, so nothing branches on it. */
	listing->held.items[listing->held.count] = (struct held){.shape = id & MAX_SHAPE};
	listing->held.count += is_new;
	*stamp = MAX(*stamp, listing->stamp + is_cited);
}

static inline bool listing_cites(const struct listing *listing, shape_id id)
{
	return listing->stamps.items[id] > listing->stamp;
}

/* For a definition that an earlier unit held. */
static inline shape_id listing_tag_of(const struct listing *listing, shape_id id)
{
	return listing->notes.items[id].registrar;
}

/* Completes `held` and `clashes`. */
void listing_end(struct listing *listing);

/* Whether the type ends in a flexible array, as the listed unit defines its tags. */
bool listing_is_open_ended(struct listing *listing, shape_id id);

void listing_free(struct listing *listing);
