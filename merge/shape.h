/*
 * A shape is a type as far as it can be told without following a tag. Its edges cite other shapes,
 * but a struct, union or enum that has a tag is cited by that tag alone, whether or not the unit
 * defines it. That breaks every cycle, so shapes can be interned bottom-up, one unit at a time.
 *
 * Equal shapes are not yet equal types: two units may define a tag differently.
 */
#pragma once

#include "common/model/graph.h"

/* Follows thread timing, but a shape's id is always above those that it cites. */
typedef uint32_t shape_id;

enum { NO_SHAPE = 0, MAX_SHAPE = (1 << 30) - 1 };

/* A tag is itself a shape, of KIND_FORWARD. */
struct shape {
	struct type type; /* its edges are shape ids, and `first` is 0 */
	shape_id tag;	  /* the one that it defines, if any */
	/*
	 * 0 for the tag that lookup by name finds. Any other definition of the name in the same
	 * unit has a variant of its own, and so has an anonymous struct that is part of a cycle.
	 */
	uint32_t variant;
	struct member members[];
};

static inline const struct shape *shape_in(const struct intern_pool *shapes, shape_id id)
{
	return (const struct shape *)intern_get(shapes, id)->data;
}

static inline shape_id shape_edge(const struct shape *shape, uint32_t edge)
{
	return edge == 0 ? shape->type.ref : shape->members[edge - 1].type;
}

static inline bool shape_is_tag(const struct shape *shape)
{
	return shape->type.kind == KIND_FORWARD;
}

/* An anchor is kept for its own sake. Other shapes are the glue between anchors. */
static inline bool shape_is_anchor(const struct shape *shape)
{
	return shape->tag || (shape->type.name && !shape_is_tag(shape));
}

/* An entry in the list of a unit's shapes. */
struct held {
	uint32_t shape : 30;
	uint32_t is_loose : 1;	 /* nothing in the unit cites it */
	uint32_t is_private : 1; /* in this unit it reaches a definition that lost its name */
};

typedef VEC(struct held) held_list;
