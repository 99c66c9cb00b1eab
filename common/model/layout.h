/*
 * The one place that knows a type's size, alignment, fields and holes. The text, the JSON, the C
 * header, the ABI gate and the library all ask here, so they give one answer.
 */
#pragma once

#include "common/model/graph.h"

struct measure {
	uint64_t size; /* in bytes; 0 for what has none, or overflows */
	type_id bare;  /* see layout_resolve() */
	/* As alignment_code() gives them, through all that the type holds by value. */
	uint8_t natural_alignment, stated_alignment;
	/* As _Alignof most likely is, since only its effects show packing; 0 if that is unknown. */
	uint8_t alignment;
};

/* A graph with each type measured. Questions then take constant time, and allocate nothing. */
struct layout {
	const struct graph *graph;
	const struct layout *parent; /* that of the graph's parent, if it has one */
	uint8_t pointer_size;
	bool is_i386;		  /* where a scalar of 8 bytes is aligned to 4 */
	struct measure *measures; /* by type */
};

/*
 * Fills in `measures`, given the other fields; again after the graph has changed. Returns NO_TYPE,
 * or else a type that holds itself, in which case those that lead to it may measure 0.
 */
type_id layout_measure(struct layout *layout);
/* The same, which also lists the types so that each follows those that it holds. */
type_id layout_measure_in_order(struct layout *layout, index_list *order);
void layout_free(struct layout *layout);

static inline const struct measure *layout_of(const struct layout *layout, type_id id)
{
	return &(layout->parent && !(id & CHILD_TYPE) ? layout->parent : layout)
			->measures[id & ~CHILD_TYPE];
}

static inline uint64_t layout_size(const struct layout *layout, type_id id)
{
	return layout_of(layout, id)->size;
}

/* What is under all typedefs, qualifiers and tags. That may be a slice. */
static inline type_id layout_resolve(const struct layout *layout, type_id id)
{
	return graph_find(layout->graph, id)->kind == KIND_SLICE ? id : layout_of(layout, id)->bare;
}

/* The same, and under slices too. */
static inline type_id layout_base(const struct layout *layout, type_id id)
{
	return layout_of(layout, layout_resolve(layout, id))->bare;
}

/* Whether an object can be of this type. */
bool layout_is_complete(const struct layout *layout, type_id id);

/* Sizes come from the file, so this saturates, low enough for a few results to be added. */
static inline uint64_t bits_in(uint64_t bytes)
{
	return MIN(bytes, UINT64_MAX / 32) * 8;
}

/* A member's place in its struct or union, in bits, however the format stores a bit-field. */
struct field {
	uint64_t offset, bits;
	uint64_t room; /* up to the next member, or to the end */
	string_id name;
	type_id type; /* as declared, without the width */
	bool is_bit_field;
	bool is_guess; /* a bit-field whose width the producer lost; it is taken to fill its room */
};

struct field layout_field(const struct layout *layout, const struct type *record, uint32_t index);

/*
 * The unused room before a member. A hole is whole bytes in which another member could go. The rest
 * of a bit-field's own word is no hole, since only another bit-field could go there:
 *
 *	unsigned a : 3;		then 29 spare bits
 *	unsigned b;
 *	char c;			then a hole of 7 bytes
 *	long d;
 */
struct gap {
	uint64_t spare_bits, bytes;
};

/* What the gaps of a record add up to. */
struct gap_totals {
	uint64_t holes, hole_bytes;
	uint64_t padding;		/* bytes after the last member, which count as no hole */
	uint64_t used_bits, used_bytes; /* where the members so far end, and their words */
};

/*
 * The gap before a member, or after the last if `index` is their count. Ask for each in turn, with
 * `so_far` zeroed at first.
 */
struct gap layout_next_gap(const struct layout *layout, const struct type *record, uint32_t index,
			   struct gap_totals *so_far);
struct gap_totals layout_gaps(const struct layout *layout, const struct type *record);

/*
 * A layout for a graph that is still growing, of which little is asked. A short walk answers most
 * questions, and the first long one has the whole graph measured. Set `graph` and `pointer_size` in
 * a zeroed one. Types may be added meanwhile, but those asked about must not change.
 */
struct gauge {
	const struct graph *graph;
	uint8_t pointer_size;
	uint32_t count; /* of the types that are measured */
	struct layout measured;
};

uint64_t gauge_size(struct gauge *gauge, type_id id);
/* As layout_base(). NO_TYPE for a cycle. */
type_id gauge_resolve(struct gauge *gauge, type_id id);
/* Forgets the measures; it can be used again. */
void gauge_free(struct gauge *gauge);
