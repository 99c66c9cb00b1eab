#include "convert/dwarf/direct_reader.h"

#include "convert/dwarf/body.h"
#include "convert/dwarf/scanner.h"

/* An inline name moves the other attributes along. Sets `*bytes` to NULL if it is a long one. */
static string_id other_name(const struct scanner *scanner, const struct abbrev *abbrev,
			    const uint8_t **bytes)
{
	struct attribute name = {.form = abbrev->name_form, .data = *bytes};

	if (name.form == DW_FORM_string) {
		const uint8_t *end = memchr(*bytes, 0, MAX_SHORT_NAME + 1);

		*bytes = end ? end + 1 : NULL;
	} else if (form_is_long_index(name.form)) {
		*bytes = take_index(*bytes, &name.value);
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
	const struct abbrev *abbrev =
		scanner->in.at == scanner->parts_end ? NULL : next_abbrev(scanner);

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

static inline void pass_children(struct scanner *scanner, const struct abbrev *abbrev,
				 struct entry *head, struct entries *entries)
{
	if (scanner->context->reads_bodies && abbrev->tag == DW_TAG_subprogram &&
	    !(head->flags & ENTRY_DECLARATION))
		body_survey(scanner, head, entries);
	else
		skip_children(scanner);
}

static bool is_entered(const struct scanner *scanner, const struct abbrev *abbrev)
{
	return scanner->context->enters_namespaces &&
	       (abbrev->tag == DW_TAG_namespace || abbrev->tag == DW_TAG_module);
}

HOT void read_file_scope(struct scanner *scanner, struct entries *entries, bool big_endian)
{
	size_t namespaces = 0;

	/* Some producers leave out the null entry that ends the unit. */
	while (cursor_left(&scanner->in)) {
		vec_reserve(&entries->heads, (size_t)entries->heads.count + 1);
		struct entry *head = entries->heads.items + entries->heads.count;
		const struct abbrev *abbrev = read_plain_head(scanner, head, big_endian);

		if (!abbrev && !(abbrev = read_any_head(scanner, head, false))) {
			if (namespaces--)
				continue;
			break;
		}
		const bool is_kept = abbrev->is_kept && !(namespaces && abbrev->is_type);

		entries->heads.count += is_kept;
		if (abbrev->part_tag && abbrev->is_type && is_kept)
			read_parts(scanner, head, abbrev->part_tag, entries, big_endian);
		else if (abbrev->has_children && is_entered(scanner, abbrev))
			namespaces++;
		else if (abbrev->has_children)
			pass_children(scanner, abbrev, head, entries);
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

/* False if the root has no children. */
static bool enter_root(struct scanner *scanner)
{
	const struct abbrev *abbrev = next_abbrev(scanner);

	if (!abbrev || !abbrev->has_children)
		return false;
	skip_attributes(scanner, abbrev);
	return true;
}

static bool leave_root(struct scanner *scanner, struct error *err)
{
	while (cursor_left(&scanner->in))
		if (cursor_u8(&scanner->in))
			stop(scanner, "entries follow the end of the unit's root");
	return finish(scanner, err);
}

bool direct_read_unit(const struct abbrev_cache *cache, struct unit_context *context,
		      struct entries *entries, struct error *err)
{
	struct scanner scanner = scanner_at(cache, context, (entry_ref)context->unit->root);

	if (!enter_root(&scanner))
		return finish(&scanner, err);
	vec_reserve(&entries->parts, 1);
	if (scanner.in.big_endian)
		read_file_scope(&scanner, entries, true);
	else
		read_file_scope(&scanner, entries, false);
	return leave_root(&scanner, err);
}

/* Marks a run of types, as far as the lists have room. Nothing branches on what each one is. */
static void skim_plain_types(struct scanner *scanner, const struct skim *skim)
{
	enum { RUN = 256 };
	const uint8_t *at = scanner->in.at;
	const enum standing least = skim->least;
	mark_id id = skim->outline->marks.count;
	uint32_t notable_count = skim->notable->count;

	vec_reserve(&skim->outline->marks, (size_t)id + RUN);
	vec_reserve(skim->notable, (size_t)notable_count + RUN);
	struct mark *marks = skim->outline->marks.items;
	mark_id *notable = skim->notable->items;
	const mark_id end = id + RUN;

	for (const struct abbrev *abbrev;
	     id < end && (abbrev = peek_abbrev(scanner, at)) && abbrev->is_skimmable; id++) {
		const size_t after = (size_t)(at - scanner->unit->start) + 1 + abbrev->plain_size;
		const size_t sibling = number_at(at + 1, &abbrev->sibling, scanner->in.big_endian);
		const size_t next = MAX(after, sibling);

		if (next > scanner->unit_size || (next == after) == abbrev->has_children)
			break;
		marks[id] = (struct mark){.position = (entry_ref)at};
		notable[notable_count] = id;
		notable_count += abbrev->standing >= least;
		at = scanner->unit->start + next;
	}
	scanner->in.at = at;
	skim->outline->marks.count = id;
	skim->notable->count = notable_count;
}

/* False at the end of the list. */
static bool skim_any_entry(struct scanner *scanner, const struct skim *skim)
{
	struct entries *entries = skim->entries;
	struct entry *head = vec_add(&entries->heads);
	const struct abbrev *abbrev = peek_abbrev(scanner, scanner->in.at);

	if (abbrev && abbrev->is_type) {
		head->position = (entry_ref)scanner->in.at;
		skip_attributes(scanner, next_abbrev(scanner));
	} else if (!(abbrev = read_plain_head(scanner, head, scanner->in.big_endian))) {
		abbrev = read_any_head(scanner, head, false);
	}
	const bool is_read = abbrev && abbrev->is_kept && !abbrev->is_type;

	if (abbrev && abbrev->standing >= skim->least)
		vec_push(skim->notable, skim->outline->marks.count);
	if (abbrev && abbrev->is_kept)
		vec_push(
			&skim->outline->marks,
			{head->position, is_read ? entries->heads.count - 1 : NO_HEAD, NOT_CACHED});
	entries->heads.count -= !is_read;
	if (abbrev && abbrev->has_children)
		pass_children(scanner, abbrev, head, entries);
	return abbrev;
}

bool direct_skim_unit(const struct abbrev_cache *cache, struct unit_context *context,
		      const struct skim *skim, struct error *err)
{
	struct scanner scanner = scanner_at(cache, context, (entry_ref)context->unit->root);

	if (!enter_root(&scanner))
		return finish(&scanner, err);
	bytes_warm((struct bytes){scanner.in.at, cursor_left(&scanner.in)});
	do
		skim_plain_types(&scanner, skim);
	while (cursor_left(&scanner.in) && skim_any_entry(&scanner, skim));
	return leave_root(&scanner, err);
}

/* `mark` may be NULL. */
static bool read_entry(struct scanner *scanner, const struct mark *mark, struct entries *entries,
		       struct error *err)
{
	struct entry *head = vec_add(&entries->heads);
	const struct abbrev *abbrev = read_plain_head(scanner, head, scanner->in.big_endian);

	vec_reserve(&entries->parts, 1);
	if (!abbrev && !(abbrev = read_any_head(scanner, head, true))) {
		entries->heads.count--;
		stop(scanner, "a reference leads to no entry");
	} else if (mark && mark->cached && head->name &&
		   tag_of_parts(abbrev->tag) == DW_TAG_member) {
		head->is_repeat = true;
	} else if (abbrev->part_tag) {
		const uint64_t sibling = mark ? scanner->sibling : 0;

		read_parts(scanner, head, abbrev->part_tag, entries, scanner->in.big_endian);
		check_sibling(scanner, sibling, scanner->in.at);
	} else if (abbrev->has_children) {
		skip_children(scanner);
	}
	return finish(scanner, err);
}

bool direct_read_entry(const struct abbrev_cache *cache, struct unit_context *context,
		       entry_ref ref, uint32_t parts_size, struct entries *entries,
		       struct error *err)
{
	struct scanner scanner = scanner_at(cache, context, ref);

	scanner.parts_end = parts_size ? scanner.in.at + parts_size : NULL;
	return read_entry(&scanner, NULL, entries, err);
}

bool direct_read_marked(const struct abbrev_cache *cache, struct unit_context *context,
			const struct mark *mark, struct entries *entries, struct error *err)
{
	struct scanner scanner = scanner_at(cache, context, mark->position);

	return read_entry(&scanner, mark, entries, err);
}

bool direct_check_unit(const struct abbrev_cache *cache, struct unit_context *context,
		       struct error *err)
{
	struct scanner scanner = scanner_at(cache, context, (entry_ref)context->unit->root);
	SCOPED VEC(uint64_t) siblings = {0}; /* of the entries whose children we are among */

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

		check_sibling(&scanner, sibling, scanner.in.at);
	}
	return finish(&scanner, err);
}
