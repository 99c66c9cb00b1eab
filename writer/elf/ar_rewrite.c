#include "writer/elf/ar_rewrite.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "common/base/map.h"
#include "writer/output_file.h"

static void set_size(uint8_t *header, uint64_t size)
{
	char digits[24];

	snprintf(digits, sizeof digits, "%-*" PRIu64, AR_SIZE_DIGITS, size);
	memcpy(header + AR_SIZE_AT, digits, AR_SIZE_DIGITS);
}

/* Returns how much of the library has now been dealt with. A BSD name counts in the size. */
static size_t put_member(struct buffer *out, struct bytes library, const struct ar_member *member,
			 const struct buffer *content)
{
	const size_t start = (size_t)(member->bytes.data - library.data), header = out->size;

	buffer_append(out, library.data + member->header_offset,
		      start - (size_t)member->header_offset);
	buffer_append(out, content->data, content->size);
	set_size(out->data + header, out->size - header - AR_HEADER_SIZE);
	if (out->size % 2)
		buffer_uint(out, '\n', 1);
	return MIN((size_t)align_up(start + member->bytes.size, 2), library.size);
}

/*
 * System V's index is a big-endian count and an offset for each symbol. BSD's is a size in bytes
 * and pairs of a name and an offset, in the byte order of whatever made it.
 */
static bool move_index(uint8_t *index, const struct ar *ar, const struct map *members,
		       const uint64_t *offsets)
{
	const size_t word = ar->index_word_size, step = ar->index_is_bsd ? 2 * word : word;

	if (!word || ar->index.size < word)
		return true;
	const bool big_endian = !ar->index_is_bsd || load_uint(index, word, false) > ar->index.size;
	const uint64_t count = load_uint(index, word, big_endian) / (ar->index_is_bsd ? step : 1);

	for (size_t at = step, i = 0; i < count && at + word <= ar->index.size; at += step, i++) {
		const uint32_t member = map_get(members, load_uint(index + at, word, big_endian));

		if (!member || (word == 4 && offsets[member - 1] > UINT32_MAX))
			return false;
		store_uint(index + at, offsets[member - 1], word, big_endian);
	}
	return true;
}

static void note_thin_size(const struct file *library, const struct ar_member *member,
			   struct buffer *out)
{
	SCOPED char *path = path_beside(library->path, member->name);
	struct stat status;

	if (stat(path, &status) == 0)
		set_size(out->data + member->header_offset, (uint64_t)status.st_size);
}

bool ar_rewrite(const struct file *library, const struct ar *ar, const struct buffer *contents,
		const char *path, struct error *err)
{
	const struct bytes old = library->bytes;
	SCOPED uint64_t *offsets = NEW(uint64_t, ar->members.count);
	struct map members = {0}; /* an old offset to 1 + an index */
	struct buffer out = {0};
	size_t done = 0, index_at = ar->index.size ? (size_t)(ar->index.data - old.data) : 0;

	for (uint32_t i = 0; i < ar->members.count; i++) {
		const struct ar_member *member = &ar->members.items[i];

		buffer_append(&out, old.data + done, (size_t)member->header_offset - done);
		done = (size_t)member->header_offset;
		*map_at(&members, done) = i + 1;
		offsets[i] = out.size;
		if (contents[i].size)
			done = put_member(&out, old, member, &contents[i]);
	}
	buffer_append(&out, old.data + done, old.size - done);
	EACH (member, &ar->members)
		if (ar->is_thin)
			note_thin_size(library, member, &out);
	const bool is_in_front =
		!ar->members.count || index_at <= ar->members.items[0].header_offset;
	const bool ok =
		ar->is_thin || (is_in_front &&
				move_index(out.data + index_at, ar, &members, offsets))
			? output_save(path, buffer_bytes(&out), library, err)
			: error_set(err,
				    "%s: its index of symbols is damaged or full; run ranlib on it",
				    library->path);

	map_free(&members);
	buffer_free(&out);
	return ok;
}
