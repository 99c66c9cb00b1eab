#include "convert/dwarf/direct_reader.h"

#include "convert/dwarf/scanner.h"

/* Passes a plain entry if four more bytes follow, so that any of its numbers loads as a word. */
static inline bool take_plain(struct scanner *scanner, const struct abbrev *abbrev)
{
	if (!abbrev->is_plain || cursor_left(&scanner->in) < (size_t)abbrev->size + 4)
		return false;
	scanner->in.at += abbrev->size;
	return true;
}

/* 0 if the attribute is absent. */
static inline uint32_t number_at(const struct scanner *scanner, const uint8_t *bytes,
				 struct spot spot)
{
	const uint64_t word = load_u32(bytes + spot.at, scanner->in.big_endian);
	const unsigned bits = 8U * spot.size;

	return (uint32_t)(scanner->in.big_endian ? word >> (32 - bits)
						 : word & ((1ULL << bits) - 1));
}

/*
 * Looking a name up is a cache miss, for which the scan should not wait. So it leaves the offset,
 * with this bit set, and settle_names() replaces them all.
 */
#define NAME_IS_OFFSET 0x80000000U

static inline string_id name_at(const struct scanner *scanner, const uint8_t *bytes,
				struct spot spot)
{
	const struct dwarf_file *file = scanner->unit->file;
	const uint32_t offset = load_u32(bytes + spot.at, scanner->in.big_endian);

	if (!spot.size)
		return NO_NAME;
	if (offset >= MIN(file->sections.bytes[DEBUG_STR].size, NAME_IS_OFFSET))
		return debug_string(scanner->context, file, offset);
	__builtin_prefetch((const void *)&file->string_ids[offset / STRING_STRIDE], 0, 2);
	return offset | NAME_IS_OFFSET;
}

static inline void settle_name(const struct scanner *scanner, string_id *name)
{
	if (*name & NAME_IS_OFFSET)
		*name = debug_string(scanner->context, scanner->unit->file,
				     *name & ~NAME_IS_OFFSET);
}

/* `before` has the counts from before the scan. */
static void settle_names(const struct scanner *scanner, const struct entries *entries,
			 const struct entries *before)
{
	for (uint32_t i = before->heads.count; i < entries->heads.count; i++)
		settle_name(scanner, &entries->heads.items[i].name);
	for (uint32_t i = before->parts.count; i < entries->parts.count; i++)
		settle_name(scanner, &entries->parts.items[i].name);
}

static inline entry_ref reference_at(struct scanner *scanner, const uint8_t *bytes,
				     struct spot spot)
{
	const uint32_t offset = number_at(scanner, bytes, spot);

	if (offset >= (size_t)(scanner->unit->end - scanner->unit->start))
		stop(scanner, "a reference is out of bounds");
	return spot.size ? (entry_ref)scanner->unit->start + offset : 0;
}

static inline void read_part(struct scanner *scanner, const struct abbrev *abbrev,
			     struct part *part)
{
	const uint8_t *bytes = scanner->in.at;

	if (abbrev->has_children || !take_plain(scanner, abbrev)) {
		struct entry entry = {.tag = abbrev->tag};

		take_steps(scanner, abbrev, &entry);
		*part = entry_as_part(&entry, scanner->unit);
		return;
	}
	const uint64_t value = number_at(scanner, bytes, abbrev->value) | abbrev->constant_value;

	*part = (struct part){.type = reference_at(scanner, bytes, abbrev->type),
			      .value = abbrev->tag == DW_TAG_member ? value * 8 : value,
			      .name = name_at(scanner, bytes, abbrev->name),
			      .flags = abbrev->flags};
}

static void read_parts(struct scanner *scanner, struct entry *head, struct entries *entries)
{
	const uint16_t part_tag = tag_of_parts(head->tag);

	head->first_part = entries->parts.count;
	for (const struct abbrev *abbrev; (abbrev = next_abbrev(scanner));) {
		if (abbrev->tag == part_tag) {
			read_part(scanner, abbrev, vec_add(&entries->parts));
		} else {
			head->flags |=
				abbrev->tag == DW_TAG_unspecified_parameters ? ENTRY_VARIADIC : 0;
			skip_attributes(scanner, abbrev);
		}
		if (abbrev->has_children)
			skip_children(scanner);
	}
	head->part_count = entries->parts.count - head->first_part;
}

static inline void read_head(struct scanner *scanner, const struct abbrev *abbrev, bool with_parts,
			     struct entries *entries)
{
	struct entry *head = vec_add(&entries->heads);
	const uint8_t *bytes = scanner->in.at;

	*head = (struct entry){.position = scanner->position, .tag = abbrev->tag};
	if (take_plain(scanner, abbrev)) {
		head->flags = abbrev->flags;
		head->type = reference_at(scanner, bytes, abbrev->type);
		head->size =
			number_at(scanner, bytes, abbrev->byte_size) | abbrev->constant_byte_size;
		head->name = name_at(scanner, bytes, abbrev->name);
		scanner->sibling = number_at(scanner, bytes, abbrev->sibling);
	} else {
		take_steps(scanner, abbrev, head);
	}
	if (abbrev->has_children && with_parts && tag_of_parts(abbrev->tag))
		read_parts(scanner, head, entries);
	else if (abbrev->has_children)
		skip_children(scanner);
}

bool direct_read_root(const struct abbrev_cache *cache, struct unit_context *context,
		      struct root_entry *root, struct error *err)
{
	struct scanner scanner = scanner_at(cache, context, (entry_ref)context->unit->root);
	const struct abbrev *abbrev = cursor_left(&scanner.in) ? next_abbrev(&scanner) : NULL;

	root->tag = abbrev ? abbrev->tag : 0;
	root->attributes.count = 0;
	for (uint32_t i = 0; abbrev && i < abbrev->step_count; i++)
		vec_push(&root->attributes,
			 take_step(&scanner, &scanner.steps[abbrev->first_step + i]));
	return finish(&scanner, err);
}

bool direct_read_unit(const struct abbrev_cache *cache, struct unit_context *context,
		      struct entries *entries, struct error *err)
{
	struct scanner scanner = scanner_at(cache, context, (entry_ref)context->unit->root);
	const struct abbrev *abbrev = next_abbrev(&scanner);
	const struct entries before = *entries;

	if (!abbrev || !abbrev->has_children)
		return finish(&scanner, err);
	skip_attributes(&scanner, abbrev);
	/* Some producers leave out the null entry that ends the unit. */
	while (cursor_left(&scanner.in) && (abbrev = next_abbrev(&scanner))) {
		if (abbrev->is_kept) {
			read_head(&scanner, abbrev, abbrev->tag != DW_TAG_subprogram, entries);
			continue;
		}
		skip_attributes(&scanner, abbrev);
		if (abbrev->has_children)
			skip_children(&scanner);
	}
	while (cursor_left(&scanner.in))
		if (cursor_u8(&scanner.in))
			stop(&scanner, "entries follow the end of the unit's root");
	settle_names(&scanner, entries, &before);
	return finish(&scanner, err);
}

bool direct_read_entry(const struct abbrev_cache *cache, struct unit_context *context,
		       entry_ref ref, struct entries *entries, struct error *err)
{
	struct scanner scanner = scanner_at(cache, context, ref);
	const struct abbrev *abbrev = next_abbrev(&scanner);
	const struct entries before = *entries;

	if (abbrev)
		read_head(&scanner, abbrev, true, entries);
	else
		stop(&scanner, "a reference leads to no entry");
	settle_names(&scanner, entries, &before);
	return finish(&scanner, err);
}

bool direct_check_unit(const struct abbrev_cache *cache, struct unit_context *context,
		       struct error *err)
{
	struct scanner scanner = scanner_at(cache, context, (entry_ref)context->unit->root);
	VEC(uint64_t) siblings = {0}; /* of the entries whose children we are among */

	while (cursor_left(&scanner.in)) {
		const struct abbrev *abbrev = next_abbrev(&scanner);

		if (abbrev)
			take_steps(&scanner, abbrev, NULL);
		if (abbrev && abbrev->has_children) {
			vec_push(&siblings, scanner.sibling);
			continue;
		}
		const uint64_t sibling = abbrev		  ? scanner.sibling
					 : siblings.count ? vec_pop(&siblings)
							  : 0;

		if (sibling && sibling != (size_t)(scanner.in.at - scanner.unit->start))
			stop(&scanner, "a sibling pointer is wrong");
	}
	vec_free(&siblings);
	return finish(&scanner, err);
}
