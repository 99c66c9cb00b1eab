#pragma once

#include <stddef.h>
#include <stdint.h>

#ifndef __clang_analyzer__
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

/* The tests narrow this to a few bits, to show that no result rests on hashes being distinct. */
#ifndef HASH_MASK
#define HASH_MASK UINT64_MAX
#endif

static inline uint64_t hash_bytes(const void *data, size_t size)
{
	return XXH3_64bits(data, size) & HASH_MASK;
}

/* Folds a number into a running hash. The result does not depend on the host's byte order. */
static inline uint64_t hash_add(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15U + 0x2545f4914f6cdd1dU;
	hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93U;
	return (hash ^ hash >> 29) & HASH_MASK;
}
