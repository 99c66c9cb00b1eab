#include "convert/dwarf/direct_reader.h"

#include "convert/dwarf/scanner.h"

/*
 * The loops over plain entries are most of a conversion. They keep their place in a local
 * variable, and are compiled once for each byte order.
 */
#define HOT static inline __attribute__((always_inline))

/* NULL if the entry at `at` must take the general route, or is the end of a list. */
HOT const struct abbrev *peek_abbrev(const struct scanner *scanner, const uint8_t *at)
{
	return at < scanner->plain_end && *at - 1U < scanner->direct_count
		       ? &scanner->abbrevs[*at - 1U]
		       : NULL;
}

HOT uint32_t number_at(const uint8_t *bytes, const struct spot *spot, bool big_endian)
{
	return (load_u32(bytes + spot->at, big_endian) & spot->mask) + spot->constant;
}

/* An inline name moves the other attributes along. Sets `*bytes` to NULL if it is a long one. */
static string_id other_name(const struct scanner *scanner, const struct abbrev *abbrev,
			    const uint8_t **bytes)
{
	struct attribute name = {.form = abbrev->name_form, .data = *bytes};

	if (name.form == DW_FORM_string) {
		const uint8_t *end = memchr(*bytes, 0, MAX_SHORT_NAME + 1);

		*bytes = end ? end + 1 : NULL;
	} else {
		name.value = number_at(*bytes, &abbrev->name, scanner->in.big_endian);
	}
	return *bytes ? attribute_string(scanner->context, &name) : NO_NAME;
}

/* Returns where the spots are counted from, or NULL if the entry is not plain after all. */
HOT const uint8_t *take_name(const struct scanner *scanner, const struct abbrev *abbrev,
			     const uint8_t *bytes, string_id *name, bool big_endian)
{
	if (abbrev->name_form == DW_FORM_strp) {
		*name = debug_string(scanner->context, scanner->file,
				     load_u32(bytes + abbrev->name.at, big_endian));
	} else if (abbrev->name_form) {
		const uint8_t *rest = bytes;

		*name = other_name(scanner, abbrev, &rest);
		return rest;
	} else {
		*name = NO_NAME;
	}
	return bytes;
}

/* False if it is out of bounds, which the general route will report. */
HOT bool take_type(const struct scanner *scanner, const struct abbrev *abbrev, const uint8_t *bytes,
		   entry_ref *type, bool big_endian)
{
	const uint32_t offset = load_u32(bytes + abbrev->type.at, big_endian) & abbrev->type.mask;

	*type = abbrev->type.mask ? scanner->unit_start + offset : 0;
	return offset < scanner->unit_size;
}

/* Returns where the run of plain parts at `at` ends. */
HOT const uint8_t *read_plain_parts(const struct scanner *scanner, const uint8_t *at, uint16_t tag,
				    struct entries *entries, bool big_endian)
{
	struct part *part = entries->parts.items + entries->parts.count;
	const struct part *end = entries->parts.items + entries->parts.capacity;

	for (const struct abbrev *abbrev;
	     (abbrev = peek_abbrev(scanner, at)) && abbrev->plain_part_tag == tag && part < end;
	     part++) {
		const uint8_t *bytes = take_name(scanner, abbrev, at + 1, &part->name, big_endian);

		if (!bytes || !take_type(scanner, abbrev, bytes, &part->type, big_endian))
			break;
		part->value = (uint64_t)number_at(bytes, &abbrev->value, big_endian)
			      << abbrev->value_shift;
		part->bit_size = (uint16_t)number_at(bytes, &abbrev->width, big_endian);
		part->flags = abbrev->flags;
		at = bytes + abbrev->plain_size;
	}
	entries->parts.count = (uint32_t)(part - entries->parts.items);
	return at;
}

/* Takes one child of any sort. False at the end of the list. */
static bool read_child(struct scanner *scanner, struct entry *head, struct entries *entries)
{
	const struct abbrev *abbrev = next_abbrev(scanner);

	if (!abbrev)
		return false;
	if (abbrev->tag == tag_of_parts(head->tag)) {
		struct entry entry = {.tag = abbrev->tag};

		take_steps(scanner, abbrev, &entry);
		vec_push(&entries->parts, entry_as_part(&entry, scanner->unit));
	} else {
		head->flags |= abbrev->tag == DW_TAG_unspecified_parameters ? ENTRY_VARIADIC : 0;
		skip_attributes(scanner, abbrev);
	}
	if (abbrev->has_children)
		skip_children(scanner);
	return true;
}

HOT void read_parts(struct scanner *scanner, struct entry *head, uint16_t tag,
		    struct entries *entries, bool big_endian)
{
	head->first_part = entries->parts.count;
	do {
		const uint8_t *at =
			read_plain_parts(scanner, scanner->in.at, tag, entries, big_endian);

		scanner->in.at = at;
		if (at < scanner->plain_end && !*at) {
			scanner->in.at++;
			break;
		}
	} while (read_child(scanner, head, entries));
	head->part_count = entries->parts.count - head->first_part;
}

/* NULL, with nothing taken, if the next entry is not a plain head. */
HOT const struct abbrev *read_plain_head(struct scanner *scanner, struct entry *head,
					 bool big_endian)
{
	const uint8_t *at = scanner->in.at;
	const struct abbrev *abbrev = peek_abbrev(scanner, at);

	if (!abbrev || !abbrev->is_plain_head)
		return NULL;
	*head = (struct entry){
		.position = (entry_ref)at, .tag = abbrev->tag, .flags = abbrev->flags};
	const uint8_t *bytes = take_name(scanner, abbrev, at + 1, &head->name, big_endian);

	if (!bytes || !take_type(scanner, abbrev, bytes, &head->type, big_endian))
		return NULL;
	head->size = number_at(bytes, &abbrev->width, big_endian);
	scanner->position = (entry_ref)at;
	scanner->sibling = number_at(bytes, &abbrev->sibling, big_endian);
	scanner->in.at = bytes + abbrev->plain_size;
	return abbrev;
}

/* NULL at the end of the list. */
static const struct abbrev *read_any_head(struct scanner *scanner, struct entry *head,
					  bool wants_all)
{
	const struct abbrev *abbrev = next_abbrev(scanner);

	if (abbrev) {
		*head = (struct entry){.position = scanner->position, .tag = abbrev->tag};
		take_steps(scanner, abbrev, abbrev->is_kept || wants_all ? head : NULL);
	}
	return abbrev;
}

HOT void read_file_scope(struct scanner *scanner, struct entries *entries, bool big_endian)
{
	/* Some producers leave out the null entry that ends the unit. */
	while (cursor_left(&scanner->in)) {
		vec_reserve(&entries->heads, (size_t)entries->heads.count + 1);
		struct entry *head = entries->heads.items + entries->heads.count;
		const struct abbrev *abbrev = read_plain_head(scanner, head, big_endian);

		if (!abbrev && !(abbrev = read_any_head(scanner, head, false)))
			break;
		entries->heads.count += abbrev->is_kept;
		if (abbrev->type_part_tag)
			read_parts(scanner, head, abbrev->type_part_tag, entries, big_endian);
		else if (abbrev->has_children)
			skip_children(scanner);
	}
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

	if (!abbrev || !abbrev->has_children)
		return finish(&scanner, err);
	skip_attributes(&scanner, abbrev);
	vec_reserve(&entries->parts, 1);
	if (scanner.in.big_endian)
		read_file_scope(&scanner, entries, true);
	else
		read_file_scope(&scanner, entries, false);
	while (cursor_left(&scanner.in))
		if (cursor_u8(&scanner.in))
			stop(&scanner, "entries follow the end of the unit's root");
	return finish(&scanner, err);
}

bool direct_read_entry(const struct abbrev_cache *cache, struct unit_context *context,
		       entry_ref ref, struct entries *entries, struct error *err)
{
	struct scanner scanner = scanner_at(cache, context, ref);
	struct entry *head = vec_add(&entries->heads);
	const struct abbrev *abbrev = read_plain_head(&scanner, head, scanner.in.big_endian);

	vec_reserve(&entries->parts, 1);
	if (!abbrev && !(abbrev = read_any_head(&scanner, head, true))) {
		entries->heads.count--;
		stop(&scanner, "a reference leads to no entry");
	} else if (abbrev->has_children && tag_of_parts(abbrev->tag)) {
		read_parts(&scanner, head, tag_of_parts(abbrev->tag), entries,
			   scanner.in.big_endian);
	} else if (abbrev->has_children) {
		skip_children(&scanner);
	}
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
