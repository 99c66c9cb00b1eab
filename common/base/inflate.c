#include "common/base/inflate.h"

#include <inttypes.h>
#include <limits.h>
#define ZLIB_CONST
#include <zlib.h>
#if HAVE_LIBDEFLATE
#include <libdeflate.h>
#endif
#if HAVE_LZMA
#include <lzma.h>
#endif
#if HAVE_ZSTD
#include <zstd.h>
#endif

#include "common/base/buffer.h"
#include "common/base/recovery.h"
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

struct inflation {
	struct bytes packed;
	size_t used;
	struct buffer out;
	bool is_whole_file; /* which does not declare its size, so `out` grows, up to the limit */
	bool is_over_limit;
	struct error *err;
};

/* How much may be written next. */
static size_t make_room(struct inflation *job)
{
	enum { STEP = 1 << 20 };

	if (!job->is_whole_file)
		return job->out.capacity - job->out.size;
	buffer_reserve(&job->out, STEP);
	job->is_over_limit = !inflate_check_size(COMPRESSION_ZSTD, job->packed.size, job->out.size,
						 DWARF_ALLOWANCE, job->err);
	return job->is_over_limit ? 0 : STEP;
}

static bool damaged(const struct inflation *job, const char *method, const char *cause)
{
	if (job->is_over_limit)
		return false;
	if (job->is_whole_file)
		return error_set(job->err, "its %s data is damaged or cut short", method);
	return error_set(job->err, "compressed data is damaged: %s",
			 cause ? cause : "it is not of the declared size");
}

static void end_zlib(void *stream)
{
	inflateEnd(stream);
}

static bool inflate_zlib(struct inflation *job)
{
	enum { WITH_GZIP_HEADER = 16 };
	z_stream stream = {.next_in = job->packed.data};
	int status = inflateInit2(&stream, MAX_WBITS + (job->is_whole_file ? WITH_GZIP_HEADER : 0));
	struct hold hold;

	hold_take(&hold, end_zlib, &stream);
	while (status == Z_OK) {
		const size_t room = make_room(job);

		stream.avail_in = (uInt)MIN(job->packed.size - job->used, UINT_MAX);
		stream.avail_out = (uInt)MIN(room, UINT_MAX);
		stream.next_out = job->out.data + job->out.size;
		status = inflate(&stream, Z_NO_FLUSH);
		job->out.size = (size_t)(stream.next_out - job->out.data);
		job->used = (size_t)(stream.next_in - job->packed.data);
		if (status == Z_STREAM_END && job->is_whole_file && job->used < job->packed.size &&
		    *stream.next_in)
			status = inflateReset(&stream); /* another member follows */
	}
	if (status == Z_MEM_ERROR)
		memory_exhausted();
	const bool ok = status == Z_STREAM_END || damaged(job, "gzip", stream.msg);

	hold_release(&hold);
	return ok;
}

/* libdeflate is three times as fast as zlib, but must be told the size. */
static bool inflate_zlib_of_known_size(struct inflation *job)
{
#if HAVE_LIBDEFLATE
	struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();

	if (!state)
		memory_exhausted();
	const enum libdeflate_result result = libdeflate_zlib_decompress_ex(
		state, job->packed.data, job->packed.size, job->out.data, job->out.capacity,
		&job->used, &job->out.size);

	libdeflate_free_decompressor(state);
	return result == LIBDEFLATE_SUCCESS ||
	       damaged(job, "",
		       result == LIBDEFLATE_BAD_DATA ? "it is no whole zlib stream" : NULL);
#else
	return inflate_zlib(job);
#endif
}

#if HAVE_LZMA
static void end_xz(void *stream)
{
	lzma_end(stream);
}
#endif

static bool inflate_xz(struct inflation *job)
{
#if HAVE_LZMA
	enum { MAX_DICTIONARY = 1 << 30 };
	lzma_stream stream = LZMA_STREAM_INIT;
	lzma_ret status = lzma_stream_decoder(&stream, MAX_DICTIONARY, LZMA_CONCATENATED);
	struct hold hold;

	hold_take(&hold, end_xz, &stream);
	stream.next_in = job->packed.data;
	stream.avail_in = job->packed.size;
	while (status == LZMA_OK && (stream.avail_out = make_room(job))) {
		stream.next_out = job->out.data + job->out.size;
		status = lzma_code(&stream, LZMA_FINISH);
		job->out.size = (size_t)stream.total_out;
	}
	hold_release(&hold);
	return status == LZMA_STREAM_END || damaged(job, "xz", NULL);
#else
	return error_set(job->err, "is compressed with xz, and this build has no liblzma");
#endif
}

#if HAVE_ZSTD
static void end_zstd(void *stream)
{
	ZSTD_freeDStream(stream);
}
#endif

static bool inflate_zstd(struct inflation *job)
{
#if HAVE_ZSTD
	ZSTD_DStream *stream = ZSTD_createDStream();
	ZSTD_inBuffer in = {job->packed.data, job->packed.size, 0};
	size_t status = 1; /* 0 at the end of a frame */
	struct hold hold;

	if (!stream)
		memory_exhausted();
	hold_take(&hold, end_zstd, stream);
	for (bool advances = true; advances && (status || in.pos < in.size); job->used = in.pos) {
		const size_t size = make_room(job);
		ZSTD_outBuffer room = {job->out.data + job->out.size, size, 0};

		status = ZSTD_decompressStream(stream, &room, &in);
		job->out.size += room.pos;
		advances = !ZSTD_isError(status) && (room.pos || in.pos > job->used);
	}
	hold_release(&hold);
	return (!status && in.pos == in.size) ||
	       damaged(job, "zstd", ZSTD_isError(status) ? ZSTD_getErrorName(status) : NULL);
#else
	return error_set(job->err, "is compressed with zstd, and this build has no libzstd");
#endif
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is written through the job
bool inflate_into(enum compression method, struct bytes packed, uint8_t *out, size_t size,
		  size_t *used, struct error *err)
{
	struct inflation job = {
		.packed = packed, .out = {.data = out, .capacity = size}, .err = err};
	const bool ok =
		(method == COMPRESSION_ZLIB ? inflate_zlib_of_known_size : inflate_zstd)(&job);

	*used = job.used;
	return ok && (job.out.size == size || damaged(&job, "", NULL));
}

/* ---- Whole files ---- */

#define XZ_MAGIC "\3757zXZ"
#define GZIP_MAGIC "\x1f\x8b"
#define ZSTD_MAGIC "\x28\xb5\x2f\xfd"

bool is_packed(struct bytes bytes)
{
	return bytes_start_with(bytes, XZ_MAGIC) || bytes_start_with(bytes, GZIP_MAGIC) ||
	       bytes_start_with(bytes, ZSTD_MAGIC);
}

bool file_unpack(struct file *file, struct error *err)
{
	struct inflation job = {.packed = file->bytes, .is_whole_file = true, .err = err};

	if (!(bytes_start_with(job.packed, XZ_MAGIC)	 ? inflate_xz
	      : bytes_start_with(job.packed, GZIP_MAGIC) ? inflate_zlib
							 : inflate_zstd)(&job)) {
		buffer_free(&job.out);
		return error_wrap(err, "%s", file->path);
	}
	file_replace_bytes(file, job.out.data, job.out.size);
	return true;
}
