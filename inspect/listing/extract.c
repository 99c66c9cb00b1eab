#include "inspect/listing/listing.h"

static void append_image(struct buffer *out, const struct dict_image *image)
{
	enum { FLAGS_AT = 3 };
	const size_t start = out->size;

	buffer_append(out, image->stored.data, image->header_size);
	if (image->inflated)
		out->data[start + FLAGS_AT] &= (uint8_t)~FLAG_COMPRESSED;
	buffer_append(out, image->body.data, image->body.size);
}

/* Dictionaries are stored in the input's order, parents first; the table keeps the file's. */
static void append_archive(struct buffer *out, const struct types *types)
{
	const struct opened_file *container = &types->files.items->opened;
	const size_t dicts_at =
		ARCHIVE_HEADER_SIZE + (size_t)container->images.count * ARCHIVE_ENTRY_SIZE;
	SCOPED uint64_t *places = NEW(uint64_t, container->images.count);
	struct buffer dicts = {0}, names = {0};

	EACH (dict, &types->dicts) {
		const struct dict_image *image = dict->read->image;

		if (!dict->is_selected)
			continue;
		places[image - container->images.items] = dicts.size;
		buffer_uint(&dicts, 8 + image->header_size + image->body.size, 8);
		append_image(&dicts, image);
		buffer_align(&dicts, 8);
	}
	buffer_uint(out, ARCHIVE_MAGIC, 8);
	buffer_uint(out, types->pointer_size == 4 ? MODEL_ILP32 : MODEL_LP64, 8);
	buffer_uint(out, container->images.count, 8);
	buffer_uint(out, dicts_at + dicts.size, 8);
	buffer_uint(out, dicts_at, 8);
	EACH (image, &container->images) {
		buffer_uint(out, names.size, 8);
		buffer_uint(out, places[image - container->images.items], 8);
		buffer_append(&names, image->member_name, strlen(image->member_name) + 1);
	}
	buffer_append(out, dicts.data, dicts.size);
	buffer_append(out, names.data, names.size);
	buffer_free(&dicts);
	buffer_free(&names);
}

bool extract_raw(const struct types *types, bool as_member, struct buffer *out, struct error *err)
{
	if (!types->has_archive || (as_member && !types->is_library)) {
		EACH (dict, &types->dicts)
			if (dict->is_selected)
				append_image(out, dict->read->image);
		return true;
	}
	if (types->files.count > 1 || types->files.items->opened.part_count > 1)
		return error_set(err, "%s: holds several archives; run ctfmerge on it",
				 types->path);
	append_archive(out, types);
	return true;
}

bool extract_check(const struct types *types, const struct warning_sink *warnings,
		   struct error *err)
{
	bool has_slots = false, has_suspect_arrays = false;

	EACH (dict, &types->dicts) {
		if (!dict->is_selected || !dict->read->file->is_elf)
			continue;
		if (dict->read->uses_external_strings)
			return error_raise(
				err, ERROR_CANNOT_COPY,
				"%s: its CTF takes names from the ELF file, and cannot be "
				"read without it",
				types->path);
		has_slots |= dictionary_has_typed_slots(dict->read) && !dict->read->variables.count;
		has_suspect_arrays |= dict->read->has_suspect_arrays;
	}
	if (has_slots)
		warn_about(warnings, ERROR_NO_SYMBOL_TABLE, types->path,
			   "the names of its symbols are in the ELF file, and are not saved");
	if (has_suspect_arrays)
		warn_about(warnings, ERROR_INPUT, types->path,
			   SUSPECT_ARRAYS_MESSAGE "; they are saved as they are");
	return true;
}
