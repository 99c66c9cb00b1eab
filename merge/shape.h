/*
 * Types form cycles, which makes them slow to compare. But every cycle in C passes through a tag.
 * So each type is reduced to its *shape*: what it says itself, and the shapes that it refers to,
 * where a struct, union or enum that has a tag is referred to by that tag alone.
 *
 *	struct node { struct node *next; int value; };
 *
 *	shape 1	the tag `struct node`
 *	shape 2	pointer to 1
 *	shape 3	int
 *	shape 4	struct node { 2 next; 3 value; }, which defines 1
 *
 * Shapes have no cycles, so each is interned after those that it refers to, and equal ones get one
 * number. A unit is then remembered only as a list of numbers, and memory follows the distinct
 * types and not the input.
 *
 * Equal shapes are not yet equal types. Shape 2 is the same in a unit that defines `struct node` in
 * another way. vote.c finds such conflicts, and mark.c what they affect.
 */
#pragma once

#include "common/model/graph.h"

/* Ids vary from run to run, but a shape's is always above those that it refers to. */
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

/*
 * A *definition* has a name or defines a tag, and is kept for its own sake. The other shapes, such
 * as pointers and arrays, are *unnamed*, and are kept only where something needs them.
 */
static inline bool shape_is_definition(const struct shape *shape)
{
	return shape->tag || (shape->type.name && !shape_is_tag(shape));
}

/* An entry in the list of a unit's shapes. */
struct held {
	uint32_t shape : 30;
	uint32_t is_loose : 1;	 /* nothing in the unit refers to it */
	uint32_t is_private : 1; /* in this unit it reaches a definition that lost its name */
};

typedef VEC(struct held) held_list;
