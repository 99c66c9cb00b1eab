#include "common/base/inflate.h"

#include <inttypes.h>
#include <limits.h>
#define ZLIB_CONST
#include <zlib.h>
#if HAVE_ZSTD
#include <zstd.h>
#endif

#include "common/base/vec.h"

enum { MAX_RATIO = 200 };
/* Deflate can do no better. zstd can, but only on one byte repeated throughout. */
enum { BEST_DEFLATE_RATIO = 1032, BEST_ZSTD_RATIO = 16384 };

bool inflate_check_size(enum compression method, size_t packed_size, uint64_t size,
			uint64_t allowance, struct error *err)
{
	const uint64_t ratio = packed_size ? size / packed_size : size;

	if ((method == COMPRESSION_ZLIB && ratio > BEST_DEFLATE_RATIO) || size > SIZE_MAX / 2 ||
	    (size > TYPES_ALLOWANCE && ratio > BEST_ZSTD_RATIO) ||
	    (size > allowance && ratio > MAX_RATIO))
		return error_set(err,
				 "%zu compressed bytes claim to hold %" PRIu64
				 ", which is beyond the decompression limit",
				 packed_size, size);
	return true;
}

static bool inflate_zlib(struct bytes packed, uint8_t *out, size_t size, size_t *used,
			 struct error *err)
{
	z_stream stream = {.next_in = packed.data};
	int status = inflateInit(&stream);

	stream.next_out = out;

	while (status == Z_OK) {
		stream.avail_in = (uInt)MIN(packed.size - stream.total_in, UINT_MAX);
		stream.avail_out = (uInt)MIN(size - stream.total_out, UINT_MAX);
		status = inflate(&stream, Z_NO_FLUSH);
	}
	*used = stream.total_in;
	const bool complete = status == Z_STREAM_END && stream.total_out == size;

	if (!complete)
		error_format(err, "compressed data is damaged: %s",
			     stream.msg ? stream.msg : "it is not of the declared size");
	inflateEnd(&stream);
	if (status == Z_MEM_ERROR)
		memory_exhausted();
	return complete;
}

bool inflate_into(enum compression method, struct bytes packed, uint8_t *out, size_t size,
		  size_t *used, struct error *err)
{
	if (method == COMPRESSION_ZLIB)
		return inflate_zlib(packed, out, size, used, err);
#if HAVE_ZSTD
	const size_t result = ZSTD_decompress(out, size, packed.data, packed.size);

	*used = packed.size;
	if (result != size)
		return error_set(err, "compressed data is damaged: %s",
				 ZSTD_isError(result) ? ZSTD_getErrorName(result)
						      : "it is not of the declared size");
	return true;
#else
	return error_set(err, "is compressed with zstd, and this build has no libzstd");
#endif
}
