/* Decompression of untrusted data whose size is declared in advance. */
#pragma once

#include "common/base/bytes.h"
#include "common/base/error.h"

enum compression { COMPRESSION_ZLIB, COMPRESSION_ZSTD };

/* Refuses a declared size that `packed_size` bytes cannot honestly hold. Call before allocating. */
bool inflate_check_size(enum compression method, size_t packed_size, uint64_t size,
			struct error *err);

/* Fills exactly `size` bytes of `out`. `*used` is how much of `packed` that took. */
bool inflate_into(enum compression method, struct bytes packed, uint8_t *out, size_t size,
		  size_t *used, struct error *err);
