#include "common/base/string_pool.h"

#include "common/base/bytes.h"
#include "common/base/vec.h"

void strings_init(struct strings *strings)
{
	intern_init(&strings->pool);
	strings->borrowed = NULL;
	string_intern(strings, "");
}

void strings_free(struct strings *strings)
{
	intern_free(&strings->pool);
}

string_id string_find(const struct strings *strings, const char *text, size_t length)
{
	const struct interned *found = intern_find(&strings->pool, text, length);

	return found ? found->id : NO_NAME;
}

enum { SKETCH_BITS = 18 };

/* A hash of its length and last eight bytes, which takes far less time than the pool's own. */
static inline uint32_t sketch_of(const uint8_t *text, size_t length)
{
	uint64_t tail = 0;

	if (length >= sizeof tail)
		memcpy(&tail, text + length - sizeof tail, sizeof tail);
	for (size_t i = 0; length < sizeof tail && i < length; i++)
		tail = tail << 8 | text[i];
	return (uint32_t)((tail + length) * 0x9e3779b97f4a7c15U >> (64 - SKETCH_BITS));
}

table_strings strings_find_all(const struct strings *strings, struct bytes table)
{
	SCOPED uint8_t *sketches = NEW(uint8_t, 1 << (SKETCH_BITS - 3));
	table_strings found = {0};

	for (string_id id = 1; id < strings_count(strings); id++) {
		const struct interned *string = intern_get(&strings->pool, id);
		const uint32_t sketch = sketch_of(string->data, string->size);

		sketches[sketch / 8] |= (uint8_t)(1U << sketch % 8);
	}
	for (size_t at = 0, length; at < table.size; at += length + 1) {
		const char *text = (const char *)table.data + at;
		const uint32_t sketch =
			sketch_of(table.data + at, length = strnlen(text, table.size - at));
		const string_id id = sketches[sketch / 8] >> sketch % 8 & 1
					     ? string_find(strings, text, length)
					     : NO_NAME;

		if (id && at + length < table.size)
			vec_push(&found, {(uint32_t)at, id});
	}
	return found;
}

/* Sorting compares eight bytes at a time, kept beside the id so that it seldom visits the text. */
struct sort_key {
	uint64_t chunk;
	string_id id;
};

struct sort_range {
	uint32_t first, count, depth;
};

/* The pool pads each string with zeros to a multiple of eight. */
static uint64_t chunk_at(const struct strings *strings, string_id id, uint32_t depth)
{
	return load_uint(intern_get(&strings->pool, id)->data + depth, 8, true);
}

static void insertion_sort(struct sort_key *keys, uint32_t count)
{
	for (uint32_t i = 1; i < count; i++) {
		const struct sort_key key = keys[i];
		uint32_t j = i;

		for (; j > 0 && keys[j - 1].chunk > key.chunk; j--)
			keys[j] = keys[j - 1];
		keys[j] = key;
	}
}

static void sort_by_chunk(struct sort_key *keys, struct sort_key *spare, uint32_t count)
{
	if (count < 96) {
		insertion_sort(keys, count);
		return;
	}
	for (unsigned shift = 0; shift < 64; shift += 8) {
		uint32_t starts[257] = {0};
		struct sort_key *const sorted = spare;

		for (uint32_t i = 0; i < count; i++)
			starts[(keys[i].chunk >> shift & 0xff) + 1]++;
		for (unsigned byte = 0; byte < 256; byte++)
			starts[byte + 1] += starts[byte];
		for (uint32_t i = 0; i < count; i++)
			sorted[starts[keys[i].chunk >> shift & 0xff]++] = keys[i];
		spare = keys; /* an even number of passes ends where it began */
		keys = sorted;
	}
}

void strings_sort(const struct strings *strings, string_id *ids, uint32_t count)
{
	SCOPED struct sort_key *all = memory_resize(NULL, count, sizeof *all);
	SCOPED struct sort_key *spare = memory_resize(NULL, count, sizeof *spare);
	SCOPED VEC(struct sort_range) pending = {0};

	if (count)
		vec_push(&pending, {0, count, 0});
	while (pending.count) {
		const struct sort_range range = vec_pop(&pending);
		struct sort_key *keys = all + range.first;
		string_id *range_ids = ids + range.first;

		for (uint32_t i = 0; i < range.count; i++)
			keys[i] = (struct sort_key){chunk_at(strings, range_ids[i], range.depth),
						    range_ids[i]};
		sort_by_chunk(keys, spare, range.count);
		for (uint32_t i = 0, end = 0; i < range.count; i = end) {
			for (; end < range.count && keys[end].chunk == keys[i].chunk; end++)
				range_ids[end] = keys[end].id;
			if (end - i > 1 && (keys[i].chunk & 0xff))
				vec_push(&pending, {range.first + i, end - i, range.depth + 8});
		}
	}
}
