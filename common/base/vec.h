/*
 * Growable arrays. A zeroed one is empty. Growth moves the items, so hold indexes, not pointers,
 * across a push. The macros evaluate `vec` more than once.
 */
#pragma once

#include <stdint.h>
#include <string.h>

#include "common/base/memory.h"

#define COUNT_OF(array) (sizeof(array) / sizeof(__typeof__(*(array))))
#undef MIN
#undef MAX
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for comparison functions. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#define VEC(...)                                                                                   \
	struct {                                                                                   \
		__typeof__(__VA_ARGS__) *items;                                                    \
		uint32_t count, capacity;                                                          \
	}

typedef VEC(uint32_t) index_list;

void *vec_grow(void *items, uint32_t *capacity, size_t wanted, size_t item_size) RETURNS_MEMORY;
/* qsort() that takes the null pointer of an empty array. */
void sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

#define vec_item_size(vec) sizeof(__typeof__(*(vec)->items))

#define vec_reserve(vec, wanted)                                                                   \
	((size_t)(wanted) > (vec)->capacity || !(vec)->items                                       \
		 ? (void)((vec)->items = vec_grow((vec)->items, &(vec)->capacity, wanted,          \
						  vec_item_size(vec)))                             \
		 : (void)0)

/* The new last item, not yet initialised. */
#define vec_add(vec) (vec_reserve(vec, (size_t)(vec)->count + 1), &(vec)->items[(vec)->count++])

#define vec_push(vec, ...)                                                                         \
	do {                                                                                       \
		__typeof__(*(vec)->items) pushed_ = __VA_ARGS__;                                   \
		*vec_add(vec) = pushed_;                                                           \
	} while (0)

#define vec_pop(vec) ((vec)->items[--(vec)->count])
#define vec_last(vec) (&(vec)->items[(vec)->count - 1])

/* Lengthens the array to at least `wanted` items; the new ones are zero. */
#define vec_extend(vec, wanted)                                                                    \
	do {                                                                                       \
		const size_t wanted_ = (wanted);                                                   \
		vec_reserve(vec, wanted_);                                                         \
		if (wanted_ > (vec)->count) {                                                      \
			memset((vec)->items + (vec)->count, 0,                                     \
			       (wanted_ - (vec)->count) * vec_item_size(vec));                     \
			(vec)->count = (uint32_t)wanted_;                                          \
		}                                                                                  \
	} while (0)

/* Makes the array exactly `wanted` zeroed items. */
#define vec_reset(vec, wanted)                                                                     \
	do {                                                                                       \
		(vec)->count = 0;                                                                  \
		vec_extend(vec, wanted);                                                           \
	} while (0)

/* Makes the array a copy of `other`, which has been allocated. */
#define vec_assign(vec, other)                                                                     \
	(vec_reserve(vec, (other)->count), (vec)->count = (other)->count,                          \
	 (void)memcpy((vec)->items, (other)->items, (other)->count * vec_item_size(vec)))

#define vec_sort(vec, compare) sort((vec)->items, (vec)->count, vec_item_size(vec), compare)
#define vec_free(vec) (free((vec)->items), (void)memset(vec, 0, sizeof *(vec)))

/* Declares `item` as a pointer to each item in turn. The array must not grow meanwhile. */
#define EACH(item, vec)                                                                            \
	for (__typeof__(*(vec)->items) *(item) = (vec)->items;                                     \
	     (vec)->count && (item) < (vec)->items + (vec)->count; (item)++)
