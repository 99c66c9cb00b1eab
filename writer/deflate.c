/*
 * Blocks of a fixed size are deflated on their own, each primed with the bytes before it and ended
 * on a byte boundary, so that they join into one stream.
 */
#include "writer/deflate.h"

#define ZLIB_CONST
#include <zlib.h>

#include "common/base/vec.h"

/*
 * On a kernel's types, level 6 and its long searches save 5% of the bytes at four times the cost.
 */
enum { LEVEL = 3, GOOD_LENGTH = 4, MAX_INSERT_LENGTH = 16, NICE_LENGTH = 32, MAX_CHAIN = 4 };
enum { BLOCK_SIZE = 1 << 17, WINDOW_BITS = 15, MEMORY_LEVEL = 8 };
enum { ZLIB_HEADER = 0x789c, FLUSH_ROOM = 64 };

struct job {
	struct bytes plain;
	struct block {
		struct buffer packed;
		size_t size;
		uLong checksum;
	} * blocks;
};

static void deflate_block(void *context, uint32_t index, uint32_t worker)
{
	const struct job *job = context;
	struct block *block = &job->blocks[index];
	const size_t start = (size_t)index * BLOCK_SIZE;
	const size_t history = MIN(start, (size_t)1 << WINDOW_BITS);
	z_stream stream = {0};

	(void)worker;
	block->size = MIN(job->plain.size - start, (size_t)BLOCK_SIZE);
	/* This may run out of memory, so it comes before zlib has anything to lose. */
	buffer_reserve(&block->packed, deflateBound(NULL, block->size) + FLUSH_ROOM);
	if (deflateInit2(&stream, LEVEL, Z_DEFLATED, -WINDOW_BITS, MEMORY_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		memory_exhausted();
	deflateTune(&stream, GOOD_LENGTH, MAX_INSERT_LENGTH, NICE_LENGTH, MAX_CHAIN);
	if (history)
		deflateSetDictionary(&stream, job->plain.data + start - history, (uInt)history);
	stream.next_in = job->plain.data + start;
	stream.avail_in = (uInt)block->size;
	stream.next_out = block->packed.data;
	stream.avail_out = (uInt)block->packed.capacity;
	deflate(&stream, start + block->size == job->plain.size ? Z_FINISH : Z_SYNC_FLUSH);
	block->packed.size = block->packed.capacity - stream.avail_out;
	block->checksum = adler32(1, job->plain.data + start, (uInt)block->size);
	deflateEnd(&stream);
}

void deflate_in_parallel(struct bytes plain, struct team team, struct buffer *out)
{
	const uint32_t count = (uint32_t)((plain.size + BLOCK_SIZE - 1) / BLOCK_SIZE);
	SCOPED struct block *blocks = NEW(struct block, count);
	struct job job = {plain, blocks};
	uLong checksum = 1;

	parallel_each(team, count, deflate_block, &job);
	out->big_endian = true;
	buffer_uint(out, ZLIB_HEADER, 2);
	for (struct block *block = blocks; block < blocks + count; block++) {
		buffer_append(out, block->packed.data, block->packed.size);
		checksum = adler32_combine(checksum, block->checksum, (z_off_t)block->size);
		buffer_free(&block->packed);
	}
	buffer_u32(out, (uint32_t)checksum);
}
