#include "reader/ctf/container.h"

#include <inttypes.h>

#include "common/base/inflate.h"

static bool is_archive(struct bytes bytes)
{
	return bytes.size >= 8 && load_uint(bytes.data, 8, false) == ARCHIVE_MAGIC;
}

static bool has_magic(struct bytes bytes, bool big_endian)
{
	const uint64_t magic = bytes.size >= 2 ? load_uint(bytes.data, 2, big_endian) : 0;

	return magic == GNU_MAGIC || magic == SUN_MAGIC;
}

bool is_ctf(struct bytes bytes)
{
	return is_archive(bytes) || has_magic(bytes, false) || has_magic(bytes, true);
}

/* The magic number tells the byte order; FreeBSD's tools do not always use the ELF file's. */
static bool read_header(struct bytes bytes, struct ctf_image *image, uint64_t *body_size,
			struct error *err)
{
	*image = (struct ctf_image){.big_endian = has_magic(bytes, true), .parent = NO_PARENT};
	if (!has_magic(bytes, image->big_endian))
		return error_set(err, "damaged CTF: a dictionary has no magic number");
	struct cursor in = cursor_over(bytes, image->big_endian);
	const uint16_t magic = cursor_u16(&in);
	const uint8_t version = cursor_u8(&in);
	const struct layout *layout = layout_find(magic, version);

	if (!layout)
		return error_set(err, "%s CTF with the version byte %u is not supported",
				 magic == GNU_MAGIC ? "GNU" : "Sun", version);
	image->layout = layout;
	image->flags = cursor_u8(&in);
	image->parent_label = cursor_u32(&in);
	image->parent_name = cursor_u32(&in);
	image->unit_name = layout->has_indexes ? cursor_u32(&in) : 0;
	for (enum section section = 0; section < SECTION_COUNT; section++)
		if (layout_has_section(layout, section))
			image->offsets[section] = cursor_u32(&in);
	*body_size = (uint64_t)image->offsets[SECTION_STRINGS] + cursor_u32(&in);
	if (in.overrun)
		return error_set(err, "truncated CTF: the header does not fit");
	if (image->flags >= (magic == GNU_MAGIC ? 2 * FLAG_ARRAYS_IN_ORDER : 2 * FLAG_COMPRESSED))
		return error_set(err, "the CTF header has unknown flags 0x%x", image->flags);
	return true;
}

static bool cut_sections(struct ctf_image *image, struct error *err)
{
	uint64_t end = image->body.size;

	for (enum section section = SECTION_COUNT; section-- > 0;) {
		if (!layout_has_section(image->layout, section))
			image->offsets[section] = (uint32_t)end;
		const uint32_t start = image->offsets[section];

		if (start > end)
			return error_set(
				err, "damaged CTF: the header's section offsets are out of order");
		bytes_slice(image->body, start, end - start, &image->sections[section]);
		end = start;
	}
	return true;
}

struct splitter {
	struct ctf_container *container;
	uint64_t stored, inflated; /* totals so far */
};

/* Adds the dictionary at the front of `bytes`. */
static bool add_image(struct splitter *splitter, struct bytes bytes, struct error *err)
{
	struct ctf_container *container = splitter->container;
	struct ctf_image *image = vec_add(&container->images);
	uint64_t size;

	if (!read_header(bytes, image, &size, err))
		return false;
	const size_t header_size = layout_header_size(image->layout);
	const struct bytes rest = {bytes.data + header_size, bytes.size - header_size};
	size_t used = (size_t)size;

	if (image->flags & FLAG_COMPRESSED) {
		splitter->inflated += size;
		if (!inflate_check_size(COMPRESSION_ZLIB, container->bytes.size, splitter->inflated,
					err))
			return false;
		image->inflated = memory_resize(NULL, (size_t)size, 1);
		image->body = (struct bytes){image->inflated, (size_t)size};
		if (!inflate_into(COMPRESSION_ZLIB, rest, image->inflated, (size_t)size, &used,
				  err))
			return false;
	} else if (!bytes_slice(rest, 0, size, &image->body)) {
		return error_set(
			err, "truncated CTF: the header declares %" PRIu64 " bytes, and %zu follow",
			size, rest.size);
	}
	image->stored = (struct bytes){bytes.data, header_size + used};
	splitter->stored += image->stored.size;
	if (splitter->stored > container->bytes.size)
		return error_set(err, "damaged CTF archive: its members overlap");
	return cut_sections(image, err);
}

struct named_image {
	const char *name;
	int32_t index;
};

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct named_image *)a)->name, ((const struct named_image *)b)->name);
}

/* A child names its parent. Where that name is not in the archive, readers take `.ctf`. */
static void link_parents(struct ctf_container *container, uint32_t first)
{
	const uint32_t count = container->images.count - first;
	SCOPED struct named_image *names = NEW(struct named_image, count);

	for (uint32_t i = 0; i < count; i++)
		names[i] = (struct named_image){container->images.items[first + i].member_name,
						(int32_t)(first + i)};
	sort(names, count, sizeof *names, compare_names);
	for (uint32_t i = first; i < container->images.count; i++) {
		struct ctf_image *image = &container->images.items[i];
		struct named_image key = {
			.name = bytes_string(image->sections[SECTION_STRINGS], image->parent_name)};
		const struct named_image *found = NULL;

		if (!image->parent_name)
			continue;
		if (key.name)
			found = bsearch(&key, names, count, sizeof *names, compare_names);
		key.name = DEFAULT_PARENT_NAME;
		if (!found)
			found = bsearch(&key, names, count, sizeof *names, compare_names);
		if (found && found->index != (int32_t)i)
			image->parent = found->index;
	}
}

/* `*end` is where the archive ends, which its header does not say. */
static bool add_archive(struct splitter *splitter, struct bytes bytes, size_t *end,
			struct error *err)
{
	struct ctf_container *container = splitter->container;
	const uint32_t first = container->images.count;
	struct cursor in = cursor_over(bytes, false);

	cursor_skip(&in, 16);
	const uint64_t count = cursor_u64(&in), names = cursor_u64(&in), dicts = cursor_u64(&in);

	if (in.overrun || count > cursor_left(&in) / ARCHIVE_ENTRY_SIZE || names > bytes.size ||
	    dicts > bytes.size)
		return error_set(err, "truncated or damaged CTF archive: its tables do not fit");
	*end = ARCHIVE_HEADER_SIZE + (size_t)count * ARCHIVE_ENTRY_SIZE;
	for (uint64_t i = 0; i < count; i++) {
		const uint64_t name_at = cursor_u64(&in), size_at = cursor_u64(&in);
		const char *name =
			name_at < bytes.size ? bytes_string(bytes, names + name_at) : NULL;
		const uint64_t at = dicts + size_at + 8;
		struct bytes dict;

		if (!name || size_at > bytes.size ||
		    !bytes_slice(bytes, at, bytes.size - at, &dict))
			return error_set(err,
					 "truncated or damaged CTF archive: member %" PRIu64
					 " does not fit",
					 i);
		if (!add_image(splitter, dict, err))
			return error_wrap(err, "member '%s'", name);
		struct ctf_image *image = vec_last(&container->images);

		image->member_name = name;
		*end = MAX(*end, (size_t)(names + name_at) + strlen(name) + 1);
		*end = MAX(*end, (size_t)at + image->stored.size);
	}
	link_parents(container, first);
	container->has_archive = true;
	return true;
}

bool ctf_container_split(struct ctf_container *container, struct error *err)
{
	struct splitter splitter = {.container = container};
	struct bytes rest = container->bytes;

	while (rest.size) {
		size_t used = 0;

		if (is_archive(rest)) {
			if (!add_archive(&splitter, rest, &used, err))
				return false;
		} else {
			if (!add_image(&splitter, rest, err))
				return false;
			used = vec_last(&container->images)->stored.size;
		}
		container->part_count++;
		while (used < rest.size && rest.data[used] == 0)
			used++;
		bytes_slice(rest, used, rest.size - used, &rest);
		/* illumos leaves stray bytes after a compressed dictionary. */
		if (container->target.format != &format_gnu && container->images.count &&
		    vec_last(&container->images)->inflated && !is_ctf(rest))
			break;
	}
	return true;
}

/* GNU ld leaves empty sections beside the one that it merged. */
static bool find_section(struct ctf_container *container, const struct format *format,
			 struct error *err)
{
	EACH (section, &container->elf.sections) {
		if (!section->bytes.size || strcmp(section->name, format->section) != 0)
			continue;
		if (container->section)
			return error_set(err,
					 "has several %s sections; merge the objects that it was "
					 "linked from",
					 section->name);
		container->section = section;
		container->bytes = section->bytes;
	}
	return true;
}

/* A section that is added or replaced goes after the others. */
static const struct format *latest_dialect(const struct elf *elf)
{
	const struct elf_section *gnu = elf_section_named(elf, format_gnu.section);
	const struct elf_section *other = elf_section_named(elf, format_illumos.section);

	return gnu && other && other->header.sh_offset > gnu->header.sh_offset ? &format_illumos
									       : &format_gnu;
}

static bool open_elf(struct ctf_container *container, struct bytes file,
		     const struct format *preferred, struct error *err)
{
	if (!elf_open(&container->elf, file, err))
		return false;
	if (preferred == LATEST_DIALECT)
		preferred = latest_dialect(&container->elf);
	const struct format *other = preferred == &format_gnu ? &format_illumos : &format_gnu;

	container->is_elf = true;
	container->target = elf_target(&container->elf);
	return find_section(container, preferred, err) &&
	       (container->section || find_section(container, other, err));
}

static void peek_archive(struct ctf_container *container)
{
	struct cursor in = cursor_over(container->bytes, false);
	struct bytes first;

	cursor_skip(&in, 8);
	const uint64_t model = cursor_u64(&in);

	cursor_skip(&in, 16);
	const uint64_t dicts = cursor_u64(&in);

	container->target.format = &format_gnu;
	if (container->is_elf)
		return;
	container->target.pointer_size = model == MODEL_ILP32 ? 4 : model == MODEL_LP64 ? 8 : 0;
	if (bytes_slice(container->bytes, dicts + 8, 2, &first))
		container->target.big_endian = has_magic(first, true);
}

bool ctf_container_open(struct ctf_container *container, struct bytes file,
			const struct format *preferred, struct error *err)
{
	struct ctf_image first;
	uint64_t size;

	*container = (struct ctf_container){0};
	if (is_ctf(file))
		container->bytes = file;
	else if (!is_elf(file))
		return error_set(err, "%s (nor is it CTF)", describe_foreign_file(file));
	else if (!open_elf(container, file, preferred, err))
		return false;
	if (is_archive(container->bytes)) {
		peek_archive(container);
	} else if (container->bytes.size) {
		if (!read_header(container->bytes, &first, &size, err))
			return false;
		container->target.format = first.layout->format;
		if (!container->is_elf)
			container->target.big_endian = first.big_endian;
	}
	return true;
}

void ctf_container_close(struct ctf_container *container)
{
	EACH (image, &container->images)
		free(image->inflated);
	vec_free(&container->images);
	elf_close(&container->elf);
}

const struct elf_section *ctf_image_symtab(const struct ctf_container *container,
					   const struct ctf_image *image)
{
	const struct elf *elf = &container->elf;

	if (!container->section)
		return NULL;
	if (image->layout->format == &format_gnu) {
		const struct elf_section *dynsym = elf_section_typed(elf, SHT_DYNSYM);

		/* `ld -r` sets the flag although there is no .dynsym. */
		if ((image->flags & FLAG_DYNAMIC) && (dynsym || elf->header.e_type != ET_REL))
			return dynsym;
		return elf_section_typed(elf, SHT_SYMTAB);
	}
	const struct elf_section *linked = elf_section_at(elf, container->section->header.sh_link);

	if (linked && linked->header.sh_type == SHT_DYNSYM)
		return linked;
	return elf_section_typed(elf, SHT_SYMTAB);
}
