/* Finds BTF's dictionaries: one, or several that a linker joined, and a module's distilled base. */
#include <inttypes.h>

#include "reader/decoder.h"

static bool read_section(struct cursor *header, struct bytes rest, struct dict_image *image,
			 uint32_t *offset, struct bytes *section, struct error *err)
{
	*offset = cursor_u32(header);
	const uint32_t size = cursor_u32(header);

	if (!bytes_slice(rest, *offset, size, section))
		return error_set(
			err, "truncated BTF: the header declares %" PRIu64 " bytes, and %zu follow",
			(uint64_t)*offset + size, rest.size);
	image->body = (struct bytes){rest.data, MAX(image->body.size, (size_t)*offset + size)};
	return true;
}

static bool read_sections(struct cursor *header, struct bytes rest, struct dict_image *image,
			  struct error *err)
{
	for (enum section section = SECTION_TYPES; section <= SECTION_STRINGS; section++)
		if (!read_section(header, rest, image, &image->offsets[section],
				  &image->sections[section], err))
			return false;
	/* The offset of a table of no bytes may be anything. */
	if (image->header_size < BTF_LONG_HEADER_SIZE || !load_u32(header->at + 4, false))
		return true;
	return read_section(header, rest, image, &image->layout_offset, &image->layout_table, err);
}

static bool read_image(struct bytes bytes, struct dict_image *image, struct error *err)
{
	struct cursor in = cursor_over(bytes, has_btf_magic(bytes, true));
	struct bytes rest;

	*image = (struct dict_image){.format = &format_btf,
				     .big_endian = in.big_endian,
				     .parent = NO_IMAGE,
				     .is_unpacked = true};
	if (!is_btf(bytes))
		return error_set(err, "damaged BTF: it has no magic number");
	cursor_skip(&in, 2);
	image->version = cursor_u8(&in);
	image->flags = cursor_u8(&in);
	image->header_size = cursor_u32(&in);
	if (image->header_size < BTF_HEADER_SIZE ||
	    !bytes_slice(bytes, image->header_size, bytes.size - image->header_size, &rest))
		return error_set(err, "truncated or damaged BTF: the header does not fit");
	if (image->version != BTF_VERSION_NUMBER)
		return error_set(err, "BTF with the version byte %u is not supported",
				 image->version);
	if (!read_sections(&in, rest, image, err))
		return false;
	struct cursor strings = cursor_over(image->sections[SECTION_STRINGS], false);

	image->stored = (struct bytes){bytes.data, image->header_size + image->body.size};
	/* No field says so, but split BTF has its base's empty string. */
	image->needs_parent = cursor_u8(&strings) || strings.overrun;
	return true;
}

static bool identify(struct opened_file *file, struct error *err)
{
	struct dict_image first;

	if (!read_image(file->bytes, &first, err))
		return false;
	file->target.format = first.format;
	if (!file->is_elf)
		file->target.big_endian = first.big_endian;
	return true;
}

static bool add_distilled(struct opened_file *file, const struct elf_section *section,
			  struct error *err)
{
	struct dict_image *image = vec_add(&file->images);

	if (!read_image(section->bytes, image, err))
		return error_wrap(err, BTF_BASE_SECTION);
	image->member_name = BTF_BASE_SECTION;
	image->is_distilled = true;
	return true;
}

/* Bytes that are left over are a fault to the kernel, but do not hinder reading. */
static bool read_index(struct opened_file *file, struct error *err)
{
	const struct elf_section *distilled = elf_section_named(&file->elf, BTF_BASE_SECTION);

	if (distilled && !add_distilled(file, distilled, err))
		return false;
	for (struct bytes rest = file->bytes; is_btf(rest); file->part_count++) {
		struct dict_image *image = vec_add(&file->images);

		if (!read_image(rest, image, err))
			return false;
		size_t used = image->stored.size;

		image->part = file->part_count;
		if (distilled) {
			image->needs_parent = true;
			image->parent = 0;
		}
		while (used < rest.size && !rest.data[used])
			used++;
		bytes_slice(rest, used, rest.size - used, &rest);
	}
	return true;
}

const struct decoder btf_decoder = {is_btf, identify, read_index, NULL, btf_decode};
