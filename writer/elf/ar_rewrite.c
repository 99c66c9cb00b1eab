#include "writer/writer.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "writer/file/output_file.h"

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
static bool move_index(uint8_t *index, const struct ar *ar, const struct ar_change *changes)
{
	const size_t word = ar->index_word_size, step = ar->index_is_bsd ? 2 * word : word;

	if (!word || ar->index.size < word)
		return true;
	const bool big_endian = !ar->index_is_bsd || load_uint(index, word, false) > ar->index.size;
	const uint64_t count = load_uint(index, word, big_endian) / (ar->index_is_bsd ? step : 1);

	for (size_t at = step, i = 0; i < count && at + word <= ar->index.size; at += step, i++) {
		const struct ar_member *member =
			ar_member_at(ar, load_uint(index + at, word, big_endian));
		const uint64_t offset =
			member ? changes[member - ar->members.items].header_offset : 0;

		if (!member || (word == 4 && offset > UINT32_MAX))
			return false;
		store_uint(index + at, offset, word, big_endian);
	}
	return true;
}

/* False if the name of a member of another library, "/NAME:OFFSET", has outgrown its field. */
static bool update_thin_header(uint8_t *header, const struct file *library,
			       const struct ar_member *member, const struct ar_change *inner)
{
	SCOPED char *path = path_beside(library->path, member->name);
	struct stat status;

	if (!inner) {
		if (stat(path, &status) == 0)
			set_size(header, (uint64_t)status.st_size);
		return true;
	}
	uint8_t *field = (uint8_t *)memchr(header, ':', AR_NAME_SIZE) + 1;
	const size_t room = (size_t)(header + AR_NAME_SIZE - field);
	SCOPED char *digits = text_format("%-*" PRIu64, (int)room, inner->header_offset);

	memcpy(field, digits, room);
	set_size(header, inner->size);
	return !digits[room];
}

bool ar_rewrite(const struct file *library, const struct ar *ar, struct ar_change *changes,
		const char *path, struct error *err)
{
	const struct bytes old = library->bytes;
	struct buffer out = {0};
	size_t done = 0, index_at = ar->index.size ? (size_t)(ar->index.data - old.data) : 0;
	bool fits =
		ar->is_thin || !ar->members.count || index_at <= ar->members.items[0].header_offset;

	for (uint32_t i = 0; i < ar->members.count; i++) {
		const struct ar_member *member = &ar->members.items[i];
		struct ar_change *change = &changes[i];

		buffer_append(&out, old.data + done, (size_t)member->header_offset - done);
		done = (size_t)member->header_offset;
		change->header_offset = out.size;
		change->size = change->content.size ? change->content.size : member->bytes.size;
		if (change->content.size)
			done = put_member(&out, old, member, &change->content);
	}
	buffer_append(&out, old.data + done, old.size - done);
	for (uint32_t i = 0; ar->is_thin && i < ar->members.count; i++)
		fits &= update_thin_header(out.data + changes[i].header_offset, library,
					   &ar->members.items[i], changes[i].inner);
	const bool ok =
		fits && (ar->is_thin || move_index(out.data + index_at, ar, changes))
			? output_save(path, buffer_bytes(&out), library, err)
			: error_set(err,
				    "%s: its index of symbols is damaged or full; run ranlib on it",
				    library->path);

	buffer_free(&out);
	return ok;
}
