/* Bytes being written, in the target's byte order. */
#pragma once

#include "common/base/bytes.h"

struct buffer {
	uint8_t *data;
	size_t size, capacity;
	bool big_endian;
};

void buffer_reserve(struct buffer *buffer, size_t extra);
void buffer_append(struct buffer *buffer, const void *data, size_t size);
/* Adds zeros up to a multiple of `alignment`. */
void buffer_align(struct buffer *buffer, size_t alignment);
void buffer_free(struct buffer *buffer);

static inline void buffer_uint(struct buffer *buffer, uint64_t value, size_t size)
{
	if (buffer->capacity - buffer->size < size)
		buffer_reserve(buffer, size);
	store_uint(buffer->data + buffer->size, value, size, buffer->big_endian);
	buffer->size += size;
}

static inline void buffer_u32(struct buffer *buffer, uint32_t value)
{
	buffer_uint(buffer, value, 4);
}

static inline struct bytes buffer_bytes(const struct buffer *buffer)
{
	return (struct bytes){buffer->data, buffer->size};
}
