/*
 * Lists the distinct shapes that a unit holds: those of its graph, and those of its repeats.
 *
 * A repeat comes as one number, without the unnamed types that it is built from:
 *
 *	struct file { const struct path *path; };	holds `const struct path`, and a pointer to
 * that
 *
 * Listing those for every unit would be most of the merger's work, and they matter only in a unit
 * that has a conflict. So they are left out here, and scope_complete() adds them for the few such
 * units. An unnamed type that can claim a name, as an enum does for its enumerators, is always
 * listed.
 */
#pragma once

#include "common/base/map.h"
#include "merge/shape.h"

/* One worker's. Zero it, then set the first three fields. */
struct shape_list {
	const struct intern_pool *shapes;
	bool keeps_all_types; /* even one without a name whose only variable is not listed */
	bool lists_all_unnamed;

	held_list held;	    /* in the order in which they were added */
	struct map clashes; /* the keys of the names that they define in two ways */

	uint32_t stamp; /* even, and new for each unit */
	/*
	 * By shape: the stamp of the last unit that held it, plus 1 if something there refers to
	 * it.
	 */
	index_list stamps;
	VEC(struct shape_note {
		/* The shape that keeps track of its name: a tag, or else the first of that name. */
		shape_id registrar;
		shape_id definition;			   /* of a registrar: the latest */
		shape_id bare;				   /* it, without typedefs and qualifiers */
		uint32_t first_reference, reference_count; /* a range of `referenced` */
		shape_id last_referrer;
	}) notes;
	VEC(shape_id) referenced;
	struct map registrars; /* by ordinary name */
};

/* Whether it may claim a name, or be kept for its own sake, as a flattened array's row is. */
static inline bool shape_list_is_notable(const struct shape_list *list, const struct shape *shape)
{
	return shape_is_definition(shape) || shape->type.kind == KIND_ENUM ||
	       (shape->type.kind == KIND_DECL_TAG && shape->type.encoding == TAG_ON_TYPE) ||
	       (list->keeps_all_types &&
		(kind_is_record(shape->type.kind) || shape->type.kind == KIND_ARRAY));
}

/* Starts with the repeats and what they refer to, and makes room for `more`. */
void shape_list_begin(struct shape_list *list, const shape_id *repeats, uint32_t count,
		      uint32_t more);

static inline void shape_list_add(struct shape_list *list, shape_id id, bool is_referenced)
{
	uint32_t *stamp = &list->stamps.items[id];
	const bool is_new = *stamp < list->stamp;

	/* Whether it is new cannot be predicted, so nothing branches on it. */
	list->held.items[list->held.count] = (struct held){.shape = id & MAX_SHAPE};
	list->held.count += is_new;
	*stamp = MAX(*stamp, list->stamp + is_referenced);
}

static inline bool shape_list_refers_to(const struct shape_list *list, shape_id id)
{
	return list->stamps.items[id] > list->stamp;
}

/* For a definition that an earlier unit held. */
static inline shape_id shape_list_tag_of(const struct shape_list *list, shape_id id)
{
	return list->notes.items[id].registrar;
}

/* Completes `held` and `clashes`. */
void shape_list_end(struct shape_list *list);

/* Whether the type ends in a flexible array, as the listed unit defines its tags. */
bool shape_list_is_open_ended(struct shape_list *list, shape_id id);

void shape_list_free(struct shape_list *list);
