/*
 * A *sketch* is a hash of a function type or an array that comes out alike whichever tool wrote it,
 * and whether or not it has been lowered. For each type that it refers to it takes only the *leaf*:
 * the first name on the way through pointers, qualifiers and arrays, unless that is a base type's.
 *
 *	int (const struct file *f, long n)	result: none; "f": "file"; "n": none
 */
#pragma once

#include "common/base/map.h"
#include "common/model/graph.h"

enum { MAX_SKETCH_STEPS = 64 };

static inline bool kind_has_sketch(uint8_t kind)
{
	return kind == KIND_FUNCTION || kind == KIND_ARRAY;
}

static inline bool sketch_ends_at(uint8_t kind, string_id name)
{
	return name || kind == KIND_FUNCTION || kind_has_tag(kind);
}

/* `leaf` is that of the result or the elements. A function's parameters are then added. */
static inline uint64_t type_sketch(uint8_t kind, uint64_t elements, string_id leaf)
{
	return (elements << 32 ^ map_pair(kind, leaf)) * 0x9e3779b97f4a7c15U;
}

/* It is 0 for BTF's mark of `...`, which has neither name nor type. */
static inline uint64_t parameter_sketch(uint32_t index, string_id name, string_id leaf)
{
	return map_pair(name, leaf) * (0xd6e8feb86659fd93U + 2 * (uint64_t)index);
}
