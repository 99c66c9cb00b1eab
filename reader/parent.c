#include "reader/parent.h"

#include "common/base/hash.h"
#include "reader/btf/records.h"

/* A fingerprint is a count of types, above the low bits of their hash. */
enum { HASH_BITS = 40, MAX_COUNT = (1 << (64 - HASH_BITS)) - 1, FINGERPRINT_DIGITS = 16 };

/* ---- Fingerprints ---- */

static uint64_t hash_name(uint64_t hash, const struct strings *strings, string_id name)
{
	const char *text = string_text(strings, name);

	return hash_add(hash, hash_bytes(text, strlen(text)));
}

/* This leaves out what a merge may respell: root bits, base types' names, array index types. */
static uint64_t hash_type(uint64_t hash, const struct dictionary *dict, const struct type *type)
{
	const struct strings *strings = dict->file->request.strings;
	const struct member *members = graph_members(&dict->graph, type);

	hash = hash_add(hash_add(hash_add(hash, type->kind), type->ref), type->bits);
	if (type->kind == KIND_INTEGER && !(type->encoding & INTEGER_BOOL))
		hash = hash_add(hash, type->encoding & INTEGER_SIGNED);
	if (type->kind >= KIND_STRUCT && type->kind <= KIND_TYPEDEF)
		hash = hash_name(hash, strings, type->name);
	if (type->kind == KIND_ARRAY || kind_has_tag(type->kind))
		hash = hash_add(hash, type->size);
	for (uint32_t i = 0; type->kind != KIND_ARRAY && i < type->count; i++)
		hash = hash_add(
			hash_add(hash_name(hash, strings, members[i].name), members[i].type),
			members[i].value);
	return hash;
}

static void hash_types(struct outside_parent *parent)
{
	const struct dictionary *dict = parent->dict;

	parent->hashes = NEW(uint64_t, (size_t)dict->type_count + 1);
	for (type_id id = 1; id <= dict->type_count; id++)
		parent->hashes[id] =
			hash_type(parent->hashes[id - 1], dict, graph_type(&dict->graph, id));
}

static uint64_t hash_sections(const struct dict_image *image)
{
	const struct bytes types = image->sections[SECTION_TYPES];
	const struct bytes strings = image->sections[SECTION_STRINGS];

	return hash_add(hash_bytes(types.data, types.size), hash_bytes(strings.data, strings.size));
}

uint64_t parent_fingerprint(const struct outside_parent *parent, uint32_t count)
{
	count = MIN(MIN(count, parent->dict->type_count), (uint32_t)MAX_COUNT);
	const uint64_t hash =
		parent->hashes ? parent->hashes[count] : hash_sections(parent->dict->image);

	return (uint64_t)count << HASH_BITS | (hash & (((uint64_t)1 << HASH_BITS) - 1));
}

/* 0 if it has none. Linux's resolve_btfids may have added strings after it. */
static uint64_t recorded_fingerprint(const struct dict_image *child)
{
	const struct bytes table = child->sections[SECTION_STRINGS];
	const size_t length = strlen(FINGERPRINT_PREFIX);
	const char *found =
		table.size ? memmem(table.data, table.size, FINGERPRINT_PREFIX, length) : NULL;
	const char *text =
		found ? bytes_string(table, (size_t)(found - (const char *)table.data)) : NULL;

	return text && strlen(text) == length + FINGERPRINT_DIGITS
		       ? strtoull(text + length, NULL, 16)
		       : 0;
}

/* ---- Opening ---- */

bool parent_is_among(const char *path, const char *parent, const char *const *ancestors)
{
	while (parent && !paths_name_one_file(parent, path))
		parent = ancestors ? *ancestors++ : NULL;
	return parent;
}

static bool choose_dictionary(struct outside_parent *parent, struct error *err)
{
	struct opened_file *file = &parent->file;
	image_id chosen = NO_IMAGE;

	for (image_id id = 0; id < file->images.count; id++) {
		if (file->images.items[id].needs_parent || file->images.items[id].is_distilled)
			continue;
		if (chosen != NO_IMAGE)
			return error_set(
				err,
				"%s: holds several dictionaries that were never merged; run "
				"ctfmerge on it first",
				file->file.path);
		chosen = id;
	}
	if (chosen != NO_IMAGE && !reader_dictionary(file, chosen, &parent->dict, err))
		return false;
	return (parent->dict && !parent->dict->is_child) ||
	       error_raise(err, ERROR_WRONG_PARENT, "%s: is itself a child, %s", file->file.path,
			   file->target.format->shares_strings ? "so name its own base before it"
							       : "and a child cannot be built on");
}

// NOLINTBEGIN(misc-no-recursion): once for each ancestor

/* Opens the file again as one that is not split, with the types and strings of its own base. */
static bool join_to_base(struct outside_parent *parent, const char *const *ancestors,
			 const struct open_request *request, struct error *err)
{
	struct opened_file *file = &parent->file;
	const bool has_own_base = file->images.items->is_distilled;
	struct outside_parent below = {0};
	const struct dictionary *split;
	struct buffer whole = {0};

	file->request.borrower = NULL; /* so that both are decoded whole */
	bool ok =
		has_own_base || parent_open(&below, *ancestors, ancestors + 1, file->request, err);

	file->request.parent = has_own_base ? NULL : &below;
	ok = ok && reader_dictionary(file, file->images.count - 1, &split, err);
	if (ok)
		btf_join(split, &whole);
	struct file joined = file_borrow(file->file.path, buffer_bytes(&whole));

	reader_close(file);
	parent_close(&below);
	*file = (struct opened_file){0};
	parent->joined = whole.data;
	ok = ok &&
	     reader_open(file, &(struct file_source){.name = joined.path, .bytes = joined.bytes},
			 request, err);
	file_close(&joined);
	return ok;
}

bool parent_open(struct outside_parent *parent, const char *path, const char *const *ancestors,
		 struct open_request request, struct error *err)
{
	const struct file_source source = source_of_path(path);
	const struct opened_file *file = &parent->file;

	*parent = (struct outside_parent){0};
	request.parent = NULL;
	request.as_written = request.defers_headers = false;
	if (!reader_open(&parent->file, &source, &request, err))
		return false;
	if (file->target.format->shares_strings && file->part_count == 1 &&
	    vec_last(&file->images)->needs_parent &&
	    (file->images.items->is_distilled || (ancestors && *ancestors)) &&
	    !join_to_base(parent, ancestors, &request, err))
		return false;
	if (!choose_dictionary(parent, err))
		return false;
	const char *member = parent->dict->image->member_name;

	parent->name = member ? member : path_base_name(parent->file.file.path);
	if (!file->target.format->shares_strings)
		hash_types(parent);
	return true;
}

// NOLINTEND(misc-no-recursion)

void parent_close(struct outside_parent *parent)
{
	reader_close(&parent->file);
	free(parent->hashes);
	free(parent->joined);
}

/* ---- Fitting ---- */

#define misfit(err, ...) error_raise(err, ERROR_WRONG_PARENT, __VA_ARGS__)

static bool has_label(const struct dictionary *dict, string_id name)
{
	EACH (label, &dict->labels)
		if (label->name == name)
			return true;
	return !name;
}

/* `genunix.old` and `kernel.debug` are taken to be what they say. */
static bool name_fits(const struct dictionary *child, const struct outside_parent *parent,
		      struct error *err)
{
	const char *wanted = string_text(child->file->request.strings, child->parent_name);
	const char *path = parent->file.file.path;

	if (strcmp(wanted, parent->name) == 0 || !*wanted)
		return true;
	if (!parent->doubts)
		return error_raise(err, ERROR_NO_PARENT, "is a child of '%s', not of %s", wanted,
				   path);
	if (strcmp(wanted, DEFAULT_PARENT_NAME) != 0 &&
	    !strstr(path_base_name(path), path_base_name(wanted)))
		warn_about(parent->doubts, ERROR_WRONG_PARENT, child->file->file.path,
			   "it is a child of '%s', and nothing shows that %s is that file", wanted,
			   path);
	return true;
}

static bool outside_parent_fits(const struct dictionary *child, const struct outside_parent *parent,
				struct error *err)
{
	const char *path = parent->file.file.path;
	/* A child with a distilled base fits any parent that has its types. */
	const bool is_distilled = child->split_from && child->split_from != child->parent;
	const uint64_t recorded = is_distilled ? 0 : recorded_fingerprint(child->image);

	if (child->pointer_size && parent->dict->pointer_size &&
	    child->pointer_size != parent->dict->pointer_size)
		return misfit(err,
			      "the data models differ: it is %u-bit, but its parent %s is %u-bit",
			      8U * child->pointer_size, path, 8U * parent->dict->pointer_size);
	if (!has_label(parent->dict, child->parent_label))
		return misfit(err, "it was made for a parent with the label '%s', which %s lacks",
			      string_text(child->file->request.strings, child->parent_label), path);
	if (!recorded)
		return name_fits(child, parent, err);
	return recorded == parent_fingerprint(parent, (uint32_t)(recorded >> HASH_BITS)) ||
	       misfit(err, "it was made for a parent with other types than those of %s", path);
}

bool parent_fits(const struct dictionary *child, struct error *err)
{
	const struct dict_image *own = child->image, *other = child->parent->image;
	const bool is_outside = child->parent->file != child->file;

	if (child->split_from && own->big_endian != other->big_endian)
		return misfit(err, "its base %s is in the other byte order",
			      child->parent->file->file.path);
	if (own->format != other->format || own->version != other->version)
		return misfit(err,
			      "it is %s version %u, but its parent %s is of another dialect or "
			      "version: %s version %u",
			      own->format->name, own->version,
			      is_outside ? child->parent->file->file.path : other->member_name,
			      other->format->name, other->version);
	return !is_outside || outside_parent_fits(child, child->file->request.parent, err);
}
