#include "common/base/buffer.h"

#include "common/base/vec.h"

void buffer_reserve(struct buffer *buffer, size_t extra)
{
	if (buffer->data && buffer->capacity - buffer->size >= extra)
		return;
	const size_t capacity = MAX(buffer->size + extra, MAX(2 * buffer->capacity, (size_t)256));

	buffer->data = memory_resize(buffer->data, capacity, 1);
	buffer->capacity = capacity;
}

void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
	if (!size)
		return;
	buffer_reserve(buffer, size);
	memcpy(buffer->data + buffer->size, data, size);
	buffer->size += size;
}

void buffer_align(struct buffer *buffer, size_t alignment)
{
	while (buffer->size % alignment)
		buffer_uint(buffer, 0, 1);
}

void buffer_free(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){0};
}
