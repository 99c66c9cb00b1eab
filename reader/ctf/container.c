/* Finds CTF's dictionaries: alone, in an archive, or joined by a linker. */
#include <inttypes.h>

#include "common/base/inflate.h"
#include "reader/decoder.h"

/* The magic number tells the byte order; FreeBSD's tools do not always use the ELF file's. */
static bool read_header(struct dict_image *image, struct error *err)
{
	const struct bytes bytes = image->stored;

	image->big_endian = has_ctf_magic(bytes, true);
	if (!has_ctf_magic(bytes, image->big_endian))
		return error_set(err, "damaged CTF: a dictionary has no magic number");
	struct cursor in = cursor_over(bytes, image->big_endian);
	const uint16_t magic = cursor_u16(&in);
	const uint8_t version = cursor_u8(&in);
	const struct ctf_version *ctf = ctf_version_find(magic, version);

	if (!ctf)
		return error_set(err, "%s CTF with the version byte %u is not supported",
				 magic == GNU_MAGIC ? "GNU" : "Sun", version);
	image->format = ctf->format;
	image->ctf = ctf;
	image->version = version;
	image->header_size = ctf_header_size(ctf);
	image->flags = cursor_u8(&in);
	image->parent_label = cursor_u32(&in);
	image->parent_name = cursor_u32(&in);
	image->needs_parent = image->parent_name;
	image->unit_name = ctf->has_indexes ? cursor_u32(&in) : 0;
	for (enum section section = 0; section < SECTION_COUNT; section++)
		if (ctf_has_section(ctf, section))
			image->offsets[section] = cursor_u32(&in);
	image->sections[SECTION_STRINGS].size = cursor_u32(&in);
	if (in.overrun)
		return error_set(err, "truncated CTF: the header does not fit");
	if (image->flags & ~ctf->known_flags)
		return error_set(err, "the CTF header has unknown flags 0x%x", image->flags);
	return true;
}

static uint64_t body_size(const struct dict_image *image)
{
	return (uint64_t)image->offsets[SECTION_STRINGS] + image->sections[SECTION_STRINGS].size;
}

static bool cut_sections(struct dict_image *image, struct error *err)
{
	uint64_t end = image->body.size;

	for (enum section section = SECTION_COUNT; section-- > 0;) {
		if (!ctf_has_section(image->ctf, section))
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

static int compare_names(const void *first, const void *second)
{
	const struct member_name *a = first, *b = second;

	return a->part != b->part ? ORDER(a->part, b->part) : strcmp(a->text, b->text);
}

static image_id find_in_part(const struct opened_file *file, uint32_t part, const char *name)
{
	const struct member_name key = {.text = name, .part = part};
	const struct member_name *found =
		name ? bsearch(&key, file->member_names.items, file->member_names.count, sizeof key,
			       compare_names)
		     : NULL;

	return found ? found->image : NO_IMAGE;
}

/* A child names its parent. Where that name is not in the archive, readers take `.ctf`. */
static void link_parent(const struct opened_file *file, struct dict_image *image)
{
	if (!image->member_name || !image->needs_parent)
		return;
	image_id found =
		find_in_part(file, image->part,
			     bytes_string(image->sections[SECTION_STRINGS], image->parent_name));

	if (found == NO_IMAGE)
		found = find_in_part(file, image->part, DEFAULT_PARENT_NAME);
	if (found != (image_id)(image - file->images.items))
		image->parent = found;
}

static bool read_header_late(struct dict_image *image, struct error *err)
{
	return read_header(image, err) &&
	       (!(image->flags & FLAG_COMPRESSED) ||
		inflate_check_size(COMPRESSION_ZLIB, image->stored.size, body_size(image),
				   TYPES_ALLOWANCE, err));
}

/* Until now, `stored` has been all the room that the dictionary may take. */
static bool unpack_body(struct dict_image *image, struct error *err)
{
	if (image->is_header_put_off && !read_header_late(image, err))
		return false;
	const uint64_t size = body_size(image);
	const struct bytes rest = {image->stored.data + image->header_size,
				   image->stored.size - image->header_size};
	size_t used = (size_t)size;

	if (image->flags & FLAG_COMPRESSED) {
		image->inflated = memory_resize(image->inflated, (size_t)size, 1);
		memory_prepare(image->inflated, (size_t)size);
		image->body = (struct bytes){image->inflated, (size_t)size};
		if (!inflate_into(COMPRESSION_ZLIB, rest, image->inflated, (size_t)size, &used,
				  err))
			return false;
	} else if (!bytes_slice(rest, 0, size, &image->body)) {
		return error_set(
			err, "truncated CTF: the header declares %" PRIu64 " bytes, and %zu follow",
			size, rest.size);
	}
	image->stored.size = image->header_size + used;
	return cut_sections(image, err);
}

static bool unpack(const struct opened_file *file, struct dict_image *image, struct error *err)
{
	if (!unpack_body(image, err))
		return false;
	link_parent(file, image);
	image->is_unpacked = true;
	return true;
}

struct indexer {
	struct opened_file *file;
	uint64_t inflated; /* the total that the headers so far declare */
};

/* Adds the dictionary at the front of `bytes`. */
static bool add_image(struct indexer *indexer, struct bytes bytes, bool puts_off, struct error *err)
{
	struct opened_file *file = indexer->file;
	struct dict_image *image = vec_add(&file->images);

	*image = (struct dict_image){.stored = bytes,
				     .part = file->part_count,
				     .parent = NO_IMAGE,
				     .is_header_put_off = puts_off};
	if (puts_off)
		return true;
	if (!read_header(image, err))
		return false;
	if (image->flags & FLAG_COMPRESSED)
		indexer->inflated += body_size(image);
	return inflate_check_size(COMPRESSION_ZLIB, file->bytes.size, indexer->inflated,
				  TYPES_ALLOWANCE, err);
}

static int compare_places(const void *a, const void *b)
{
	return ORDER((*(struct dict_image *const *)a)->stored.data,
		     (*(struct dict_image *const *)b)->stored.data);
}

/* Leaves each member only the room up to the next, so that no byte is read twice. */
static bool separate_members(struct opened_file *file, image_id first, struct dict_image **last,
			     struct error *err)
{
	const uint32_t count = file->images.count - first;
	SCOPED struct dict_image **places = NEW(struct dict_image *, count);

	for (uint32_t i = 0; i < count; i++)
		places[i] = &file->images.items[first + i];
	sort(places, count, sizeof(struct dict_image *), compare_places);
	for (uint32_t i = 0; i + 1 < count; i++) {
		places[i]->stored.size =
			(size_t)(places[i + 1]->stored.data - places[i]->stored.data);
		if (places[i]->stored.size < places[i]->header_size)
			return error_set(err, "damaged CTF archive: its members overlap");
	}
	*last = count ? places[count - 1] : NULL;
	return true;
}

/* `*end` is where the archive ends, which its header does not say. */
static bool add_archive(struct indexer *indexer, struct bytes bytes, size_t *end, struct error *err)
{
	struct opened_file *file = indexer->file;
	const image_id first = file->images.count;
	struct cursor in = cursor_over(bytes, false);
	struct dict_image *last;

	cursor_skip(&in, 16);
	const uint64_t count = cursor_u64(&in), names = cursor_u64(&in), dicts = cursor_u64(&in);

	if (in.overrun || count > cursor_left(&in) / ARCHIVE_ENTRY_SIZE || names > bytes.size ||
	    dicts > bytes.size)
		return error_set(err, "truncated or damaged CTF archive: its tables do not fit");
	*end = ARCHIVE_HEADER_SIZE + (size_t)count * ARCHIVE_ENTRY_SIZE;
	vec_reserve(&file->images, first + (size_t)count);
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
		if (!add_image(indexer, dict, file->request.defers_headers, err))
			return error_wrap(err, "member '%s'", name);
		vec_last(&file->images)->member_name = name;
		vec_push(&file->member_names, {name, file->part_count, file->images.count - 1});
		*end = MAX(*end, (size_t)(names + name_at) + strlen(name) + 1);
	}
	file->has_archive = true;
	if (!separate_members(file, first, &last, err))
		return false;
	/* The names usually come last. */
	if (!last || last->stored.data < bytes.data + *end)
		return true;
	if (!unpack_body(last, err))
		return error_wrap(err, "member '%s'", last->member_name);
	*end = (size_t)(last->stored.data - bytes.data) + last->stored.size;
	return true;
}

/* Only inflating a bare dictionary shows where it ends. */
static bool add_bare(struct indexer *indexer, struct bytes bytes, size_t *end, struct error *err)
{
	struct opened_file *file = indexer->file;

	if (!add_image(indexer, bytes, false, err) || !unpack(file, vec_last(&file->images), err))
		return false;
	const struct dict_image *image = vec_last(&file->images);

	*end = image->stored.size;
	while (*end < bytes.size && !bytes.data[*end])
		++*end;
	if (image->inflated && image->ctf->may_leave_strays &&
	    !is_ctf((struct bytes){bytes.data + *end, bytes.size - *end}))
		*end = bytes.size;
	return true;
}

static bool read_index(struct opened_file *file, struct error *err)
{
	struct indexer indexer = {.file = file};

	for (struct bytes rest = file->bytes; rest.size; file->part_count++) {
		size_t used = 0;

		if (!(is_ctf_archive(rest) ? add_archive : add_bare)(&indexer, rest, &used, err))
			return false;
		while (used < rest.size && rest.data[used] == 0)
			used++;
		bytes_slice(rest, used, rest.size - used, &rest);
	}
	vec_sort(&file->member_names, compare_names);
	return true;
}

static void identify_archive(struct opened_file *file)
{
	struct cursor in = cursor_over(file->bytes, false);
	struct bytes first;

	cursor_skip(&in, 8);
	const uint64_t model = cursor_u64(&in);

	cursor_skip(&in, 16);
	const uint64_t dicts = cursor_u64(&in);

	file->target.format = ctf_versions[VERSION_GNU].format;
	if (file->is_elf)
		return;
	file->target.pointer_size = model == MODEL_ILP32 ? 4 : model == MODEL_LP64 ? 8 : 0;
	if (bytes_slice(file->bytes, dicts + 8, 2, &first))
		file->target.big_endian = has_ctf_magic(first, true);
}

static bool identify(struct opened_file *file, struct error *err)
{
	struct dict_image first = {.stored = file->bytes};

	if (is_ctf_archive(file->bytes)) {
		identify_archive(file);
		return true;
	}
	if (!read_header(&first, err))
		return false;
	file->target.format = first.format;
	if (!file->is_elf)
		file->target.big_endian = first.big_endian;
	return true;
}

const struct decoder ctf_decoder = {is_ctf, identify, read_index, unpack, ctf_decode};
