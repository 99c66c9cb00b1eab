/*
 * The files that were mapped in a Linux core dump. A note lists their paths. The first page of each
 * ELF file is dumped too, and its notes have the build id of what really ran.
 */
#include "common/base/hash.h"
#include "lib/debug/debug.h"

enum { NOTE_MAPPED_FILES = 0x46494c45 };

static struct bytes content_of(const struct elf *core, const GElf_Phdr *segment)
{
	struct bytes content = {0};

	bytes_slice(core->bytes, segment->p_offset, segment->p_filesz, &content);
	return content;
}

/* libelf would refuse so short a part of a file. It is of the same class as the core. */
static struct bytes find_build_id(const struct elf *core, struct bytes start)
{
	enum { MAX_SEGMENTS = 64, MAX_NOTES_SIZE = 4096 };
	const size_t word = core->is_64 ? 8 : 4;
	struct cursor header = cursor_over(start, core->big_endian);
	struct bytes id = {0}, notes;

	cursor_skip(&header, offsetof(Elf32_Ehdr, e_entry) + word);
	const uint64_t table = cursor_uint(&header, word);

	cursor_skip(&header, word + 6); /* to the size of a program header */
	const uint64_t size = cursor_u16(&header), count = cursor_u16(&header);

	for (uint64_t i = 0; !id.size && i < count && i < MAX_SEGMENTS; i++) {
		struct cursor segment = cursor_over(start, core->big_endian);

		cursor_skip(&segment, table + i * size);
		const uint32_t type = cursor_u32(&segment);

		cursor_skip(&segment, word - 4);
		const uint64_t offset = cursor_uint(&segment, word);

		cursor_skip(&segment, 2 * word);
		const uint64_t length = cursor_uint(&segment, word);

		if (type == PT_NOTE &&
		    bytes_slice(start, offset, MIN(length, (uint64_t)MAX_NOTES_SIZE), &notes))
			id = elf_find_note(cursor_over(notes, core->big_endian), "GNU",
					   NOTE_BUILD_ID);
	}
	return id;
}

bool core_list_files(mapped_files *files, const struct elf *core, struct error *err)
{
	const size_t word = core->is_64 ? 8 : 4;
	SCOPED struct map by_address = {0}, seen = {0};
	struct bytes note = {0};
	bool is_cut_short = false;

	EACH (segment, &core->segments) {
		if (segment->p_type == PT_LOAD)
			*map_at(&by_address, segment->p_vaddr) =
				(uint32_t)(segment - core->segments.items) + 1;
		if (segment->p_type != PT_NOTE || note.size)
			continue;
		note = elf_find_note(cursor_over(content_of(core, segment), core->big_endian),
				     "CORE", NOTE_MAPPED_FILES);
		is_cut_short |= !segment->p_filesz;
	}
	if (!note.size)
		return error_set(err, is_cut_short
					      ? "is truncated: the core dump's notes do not fit"
					      : "lists no mapped files, as the core dump of a "
						"Linux process would");
	struct cursor ranges = cursor_over(note, core->big_endian);
	const uint64_t count = cursor_uint(&ranges, word);

	cursor_skip(&ranges, word); /* the size of a page */
	struct cursor paths = ranges;

	cursor_skip(&paths, MIN(count, (uint64_t)note.size) * 3 * word);
	for (uint64_t i = 0; i < count && !paths.overrun; i++) {
		const uint32_t place = map_get(&by_address, cursor_uint(&ranges, word));
		const struct bytes start =
			place ? content_of(core, &core->segments.items[place - 1])
			      : (struct bytes){0};
		const char *path = cursor_string(&paths);

		cursor_skip(&ranges, word);
		if (cursor_uint(&ranges, word) == 0 && (!start.size || is_elf(start)) &&
		    !(*map_at(&seen, hash_bytes(path, strlen(path))))++)
			vec_push(files, {path, find_build_id(core, start), start.size});
	}
	return !paths.overrun ||
	       error_set(err, "is damaged: its list of mapped files is cut short");
}
