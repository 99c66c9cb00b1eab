/* Reading untrusted bytes, in either byte order. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

struct bytes {
	const uint8_t *data;
	size_t size;
};

static inline bool bytes_slice(struct bytes whole, uint64_t offset, uint64_t size,
			       struct bytes *part)
{
	if (offset > whole.size || size > whole.size - offset)
		return false;
	*part = (struct bytes){offset ? whole.data + offset : whole.data, (size_t)size};
	return true;
}

static inline bool bytes_equal(struct bytes a, struct bytes b)
{
	return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool bytes_start_with(struct bytes bytes, const char *prefix)
{
	return bytes.size >= strlen(prefix) && memcmp(bytes.data, prefix, strlen(prefix)) == 0;
}

/* The string at `offset`, or NULL if it does not end inside `table`. */
static inline const char *bytes_string(struct bytes table, uint64_t offset)
{
	if (offset >= table.size)
		return NULL;
	if (table.data[table.size - 1] &&
	    !memchr(table.data + offset, 0, table.size - (size_t)offset))
		return NULL;
	return (const char *)table.data + offset;
}

/* Streams them into the cache, which is several times faster than missing it here and there. */
static inline void bytes_warm(struct bytes bytes)
{
	enum { LINE = 64, CACHE = 1 << 20 };

	for (size_t at = 0; at < bytes.size && at < CACHE; at += LINE)
		(void)*(const volatile uint8_t *)(bytes.data + at);
}

static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
	return (value + alignment - 1) / alignment * alignment;
}

static inline uint32_t load_u32(const uint8_t *at, bool big_endian)
{
	uint32_t value;

	memcpy(&value, at, sizeof value);
	return big_endian == HOST_IS_BIG_ENDIAN ? value : __builtin_bswap32(value);
}

/* `size` is 0 to 8. */
static inline uint64_t load_uint(const uint8_t *at, size_t size, bool big_endian)
{
	uint64_t value = 0;

	if (size == 4)
		return load_u32(at, big_endian);
	if (size == 8) {
		memcpy(&value, at, sizeof value);
		return big_endian == HOST_IS_BIG_ENDIAN ? value : __builtin_bswap64(value);
	}
	for (size_t i = 0; i < size; i++)
		value = value << 8 | at[big_endian ? i : size - 1 - i];
	return value;
}

static inline void store_uint(uint8_t *at, uint64_t value, size_t size, bool big_endian)
{
	if (size == 4 && big_endian == HOST_IS_BIG_ENDIAN) {
		const uint32_t word = (uint32_t)value;

		memcpy(at, &word, sizeof word);
		return;
	}
	for (size_t i = 0; i < size; i++, value >>= 8)
		at[big_endian ? size - 1 - i : i] = (uint8_t)value;
}

/*
 * A read past the end gives 0 and sets `overrun`, which stays set: check it once after a record,
 * not after each field.
 */
struct cursor {
	const uint8_t *at, *end;
	bool big_endian, overrun;
};

static inline struct cursor cursor_over(struct bytes bytes, bool big_endian)
{
	const uint8_t *start = bytes.data ? bytes.data : (const uint8_t *)"";

	return (struct cursor){start, start + (bytes.data ? bytes.size : 0), big_endian, false};
}

static inline size_t cursor_left(const struct cursor *cursor)
{
	return (size_t)(cursor->end - cursor->at);
}

static inline bool cursor_skip(struct cursor *cursor, uint64_t size)
{
	if (__builtin_expect(size > cursor_left(cursor), 0)) {
		cursor->at = cursor->end;
		cursor->overrun = true;
		return false;
	}
	cursor->at += size;
	return true;
}

static inline uint64_t cursor_uint(struct cursor *cursor, size_t size)
{
	const uint8_t *at = cursor->at;

	return cursor_skip(cursor, size) ? load_uint(at, size, cursor->big_endian) : 0;
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
	return (uint8_t)cursor_uint(cursor, 1);
}

static inline uint16_t cursor_u16(struct cursor *cursor)
{
	return (uint16_t)cursor_uint(cursor, 2);
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
	return (uint32_t)cursor_uint(cursor, 4);
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
	return cursor_uint(cursor, 8);
}

/* Bits beyond 64 are dropped. */
static inline uint64_t cursor_leb128(struct cursor *cursor, bool is_signed)
{
	uint64_t value = 0, shift = 0;
	uint8_t byte;

	do {
		byte = cursor_u8(cursor);
		if (shift < 64)
			value |= (uint64_t)(byte & 0x7f) << shift;
		shift += 7;
	} while (byte & 0x80);
	if (is_signed && shift < 64 && (byte & 0x40))
		value |= UINT64_MAX << shift;
	return value;
}

static inline uint64_t cursor_uleb(struct cursor *cursor)
{
	if (cursor->at < cursor->end && *cursor->at < 0x80)
		return *cursor->at++;
	return cursor_leb128(cursor, false);
}

static inline const char *cursor_string(struct cursor *cursor)
{
	const uint8_t *start = cursor->at;
	const uint8_t *nul = memchr(start, 0, cursor_left(cursor));

	return cursor_skip(cursor, nul ? (size_t)(nul - start) + 1 : SIZE_MAX) ? (const char *)start
									       : "";
}
