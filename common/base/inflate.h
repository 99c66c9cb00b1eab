/* Decompression of untrusted data. */
#pragma once

#include "common/base/file.h"

enum compression { COMPRESSION_ZLIB, COMPRESSION_ZSTD };

/*
 * How large data may be however well it is compressed. Beyond that it may be 200 times its
 * compressed size. DWARF repeats each header in every unit, so zstd can shrink it thousands of
 * times.
 */
#define TYPES_ALLOWANCE ((uint64_t)64 << 20)
#define DWARF_ALLOWANCE ((uint64_t)4 << 30)

/* Refuses a declared size that is impossible, or over the limit. Call before allocating. */
bool inflate_check_size(enum compression method, size_t packed_size, uint64_t size,
			uint64_t allowance, struct error *err);

/* Fills exactly `size` bytes of `out`. `*used` is how much of `packed` that took. */
bool inflate_into(enum compression method, struct bytes packed, uint8_t *out, size_t size,
		  size_t *used, struct error *err);

/* Whether xz, zstd or gzip compressed the whole file, as distributions ship kernel modules. */
bool is_packed(struct bytes bytes);
/* Puts the content of such a file in place of its bytes. Errors name the file. */
bool file_unpack(struct file *file, struct error *err);
