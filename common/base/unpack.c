#include "common/base/unpack.h"

#define ZLIB_CONST
#include <zlib.h>
#if HAVE_LZMA
#include <lzma.h>
#endif
#if HAVE_ZSTD
#include <zstd.h>
#endif

#include "common/base/buffer.h"
#include "common/base/inflate.h"
#include "common/base/vec.h"

enum { STEP = 1 << 20 };

#define XZ_MAGIC                                                                                   \
	"\xfd"                                                                                     \
	"7zXZ"
#define GZIP_MAGIC "\x1f\x8b"
#define ZSTD_MAGIC "\x28\xb5\x2f\xfd"

bool is_packed(struct bytes bytes)
{
	return bytes_start_with(bytes, XZ_MAGIC) || bytes_start_with(bytes, GZIP_MAGIC) ||
	       bytes_start_with(bytes, ZSTD_MAGIC);
}

/* These streams need not declare their size, so the limit is checked as they grow. */
static bool make_room(struct buffer *out, struct bytes packed, struct error *err)
{
	buffer_reserve(out, STEP);
	return inflate_check_size(COMPRESSION_ZSTD, packed.size, out->size, DWARF_ALLOWANCE, err);
}

static bool damaged(const char *method, struct error *err)
{
	return error_set(err, "its %s data is damaged or cut short", method);
}

static bool unpack_gzip(struct bytes packed, struct buffer *out, struct error *err)
{
	enum { WITH_GZIP_HEADER = 16 };
	z_stream stream = {.next_in = packed.data};
	int status = inflateInit2(&stream, MAX_WBITS + WITH_GZIP_HEADER);
	bool fits = true;

	while (status == Z_OK && (fits = make_room(out, packed, err))) {
		stream.avail_in = (uInt)MIN((size_t)(packed.data + packed.size - stream.next_in),
					    (size_t)STEP);
		stream.next_out = out->data + out->size;
		stream.avail_out = STEP;
		status = inflate(&stream, Z_NO_FLUSH);
		out->size += STEP - stream.avail_out;
		if (status == Z_STREAM_END && stream.next_in < packed.data + packed.size &&
		    *stream.next_in)
			status = inflateReset(&stream); /* another member follows */
	}
	inflateEnd(&stream);
	return fits && (status == Z_STREAM_END || damaged("gzip", err));
}

static bool unpack_xz(struct bytes packed, struct buffer *out, struct error *err)
{
#if HAVE_LZMA
	enum { MAX_DICTIONARY = 1 << 30 };
	lzma_stream stream = LZMA_STREAM_INIT;
	lzma_ret status = lzma_stream_decoder(&stream, MAX_DICTIONARY, LZMA_CONCATENATED);
	bool fits = true;

	stream.next_in = packed.data;
	stream.avail_in = packed.size;
	while (status == LZMA_OK && (fits = make_room(out, packed, err))) {
		stream.next_out = out->data + out->size;
		stream.avail_out = STEP;
		status = lzma_code(&stream, LZMA_FINISH);
		out->size += STEP - stream.avail_out;
	}
	lzma_end(&stream);
	return fits && (status == LZMA_STREAM_END || damaged("xz", err));
#else
	(void)packed;
	(void)out;
	return error_set(err, "is compressed with xz, and this build has no liblzma");
#endif
}

static bool unpack_zstd(struct bytes packed, struct buffer *out, struct error *err)
{
#if HAVE_ZSTD
	ZSTD_DStream *stream = ZSTD_createDStream();
	ZSTD_inBuffer in = {packed.data, packed.size, 0};
	size_t status = 1; /* 0 at the end of a frame */
	bool fits = true, has_more = stream;

	while (has_more && (fits = make_room(out, packed, err))) {
		ZSTD_outBuffer room = {out->data + out->size, STEP, 0};

		status = ZSTD_decompressStream(stream, &room, &in);
		out->size += room.pos;
		has_more =
			!ZSTD_isError(status) && (in.pos < in.size || (status && room.pos == STEP));
	}
	ZSTD_freeDStream(stream);
	return fits && (status == 0 || damaged("zstd", err));
#else
	(void)packed;
	(void)out;
	return error_set(err, "is compressed with zstd, and this build has no libzstd");
#endif
}

bool file_unpack(struct file *file, struct error *err)
{
	const struct bytes packed = file->bytes;
	struct buffer out = {0};

	if (!(bytes_start_with(packed, XZ_MAGIC)     ? unpack_xz
	      : bytes_start_with(packed, GZIP_MAGIC) ? unpack_gzip
						     : unpack_zstd)(packed, &out, err)) {
		buffer_free(&out);
		return error_wrap(err, "%s", file->path);
	}
	file_replace_bytes(file, out.data, out.size);
	return true;
}
