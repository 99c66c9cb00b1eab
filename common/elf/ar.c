#include "common/elf/ar.h"

enum { MAGIC_SIZE = 8, MAX_NAME_LENGTH = 4096 };

bool is_ar(struct bytes bytes)
{
	return bytes_start_with(bytes, "!<arch>\n") || bytes_start_with(bytes, "!<thin>\n");
}

static bool is_digit(uint8_t byte)
{
	return byte >= '0' && byte <= '9';
}

static uint64_t decimal(const uint8_t *digits, size_t room)
{
	uint64_t value = 0;

	for (size_t i = 0; i < room && is_digit(digits[i]); i++)
		value = value * 10 + (uint64_t)(digits[i] - '0');
	return value;
}

/* Takes a BSD long name off the front of `content`. NULL if the name is out of bounds. */
static char *member_name(struct bytes field, struct bytes long_names, struct bytes *content)
{
	struct bytes name = field;

	if (bytes_start_with(field, "#1/")) {
		const uint64_t length = decimal(field.data + 3, AR_NAME_SIZE - 3);

		if (!bytes_slice(*content, 0, length, &name))
			return NULL;
		bytes_slice(*content, length, content->size - length, content);
	} else if (field.data[0] == '/') {
		const uint64_t offset = decimal(field.data + 1, AR_NAME_SIZE - 1);

		if (!bytes_slice(long_names, offset, long_names.size - offset, &name))
			return NULL;
	}
	size_t length = 0;

	while (length < MIN(name.size, (size_t)MAX_NAME_LENGTH) && name.data[length] != '\n')
		length++;
	while (length && name.data[length - 1] == ' ')
		length--;
	length -= length && name.data[length - 1] == '/';
	return text_format("%.*s", (int)length, length ? (const char *)name.data : "");
}

/* GNU ar adds an ordinary library to a thin one as a member "/NAME:OFFSET" for each of its own. */
static uint64_t inner_offset(const uint8_t *field)
{
	const uint8_t *colon = *field == '/' ? memchr(field, ':', AR_NAME_SIZE) : NULL;

	return colon ? decimal(colon + 1, (size_t)(field + AR_NAME_SIZE - colon - 1)) : 0;
}

static void note_index(struct ar *ar, struct bytes content, bool is_64, bool is_bsd)
{
	ar->index = content;
	ar->index_word_size = is_64 ? 8 : 4;
	ar->index_is_bsd = is_bsd;
}

bool ar_read(struct ar *ar, struct bytes bytes, struct error *err)
{
	struct bytes long_names = {0}, header;

	*ar = (struct ar){.is_thin = bytes_start_with(bytes, "!<thin>\n")};
	for (uint64_t at = MAGIC_SIZE; at < bytes.size;) {
		if (!bytes_slice(bytes, at, AR_HEADER_SIZE, &header) ||
		    memcmp(header.data + AR_HEADER_SIZE - 2, "`\n", 2) != 0)
			return error_set(err, "damaged archive: no member header at byte %zu",
					 (size_t)at);
		const bool is_table = header.data[0] == '/' && !is_digit(header.data[1]);
		const uint64_t size = ar->is_thin && !is_table
					      ? 0
					      : decimal(header.data + AR_SIZE_AT, AR_SIZE_DIGITS);
		struct bytes content;

		if (!bytes_slice(bytes, at + AR_HEADER_SIZE, size, &content))
			return error_set(err,
					 "truncated archive: the member at byte %zu does not fit",
					 (size_t)at);
		if (bytes_start_with(header, "// "))
			long_names = content;
		else if (bytes_start_with(header, "/ ") || bytes_start_with(header, "/SYM64/"))
			note_index(ar, content, header.data[1] == 'S', false);
		if (!is_table) {
			char *name = member_name((struct bytes){header.data, AR_NAME_SIZE},
						 long_names, &content);

			if (!name)
				return error_set(
					err, "damaged archive: the member at byte %zu has no name",
					(size_t)at);
			if (strncmp(name, "__.SYMDEF", 9) == 0) {
				note_index(ar, content, name[9] == '_', true);
				free(name);
			} else {
				vec_push(&ar->members,
					 {name, content, at,
					  ar->is_thin ? inner_offset(header.data) : 0});
			}
		}
		at = align_up(at + AR_HEADER_SIZE + size, 2);
	}
	return true;
}

static int compare_offsets(const void *offset, const void *member)
{
	return ORDER(*(const uint64_t *)offset, ((const struct ar_member *)member)->header_offset);
}

const struct ar_member *ar_member_at(const struct ar *ar, uint64_t header_offset)
{
	return ar->members.count ? bsearch(&header_offset, ar->members.items, ar->members.count,
					   sizeof *ar->members.items, compare_offsets)
				 : NULL;
}

void ar_free(struct ar *ar)
{
	EACH (member, &ar->members)
		free(member->name);
	vec_free(&ar->members);
}
