/*
 * Facts that decide how a value is placed and passed, and that no format stores. For a row that
 * keeps them, they lie in the `encoding` of kinds that have no other use for it:
 *
 *   struct, union, typedef   the largest alignment stated for it or a member, as a code
 *   array                    ARRAY_VECTOR
 *   function                 DWARF's number for its calling convention; 0 for the usual one
 */
#pragma once

#include "common/model/graph.h"

enum { ARRAY_VECTOR = 1 };

/* 0 for no bytes, and otherwise 1 + the logarithm of the largest power of two that divides them. */
static inline uint8_t alignment_code(uint64_t bytes)
{
	return bytes ? (uint8_t)(1 + __builtin_ctzll(bytes)) : 0;
}

static inline uint64_t alignment_bytes(uint8_t code)
{
	return (uint64_t)1 << (code ? (code - 1) % 64 : 0);
}

static inline uint8_t type_stated_alignment(const struct type *type)
{
	return kind_is_record(type->kind) || type->kind == KIND_TYPEDEF ? type->encoding : 0;
}

static inline bool type_is_vector(const struct type *type)
{
	return type->kind == KIND_ARRAY && type->encoding == ARRAY_VECTOR;
}

static inline bool type_is_complex(const struct type *type)
{
	return type->kind == KIND_FLOAT && type->encoding >= FLOAT_COMPLEX &&
	       type->encoding <= FLOAT_LONG_DOUBLE_COMPLEX;
}
