#include "convert/dwarf/direct_reader.h"

#include <inttypes.h>

struct scanner {
	struct cursor in;
	struct unit_context *context;
	const struct dwarf_unit *unit;
	const struct abbrev *abbrevs;
	const struct step *steps;
	uint32_t abbrev_count;
	entry_ref position; /* of the latest entry */
	uint64_t sibling;   /* its DW_AT_sibling as an offset in the unit, or 0 */
};

static struct scanner scanner_at(const struct abbrev_cache *cache, struct unit_context *context,
				 entry_ref ref)
{
	const struct dwarf_unit *unit = context->unit;

	return (struct scanner){
		.in = {unit->start + (ref - (entry_ref)unit->start), unit->end,
		       unit->file->big_endian, false},
		.context = context,
		.unit = unit,
		.abbrevs = cache->abbrevs.items + context->first_abbrev,
		.steps = cache->steps.items,
		.abbrev_count = context->abbrev_count,
	};
}

/* Ends the scan: every loop then meets the unit's end. */
static void stop(struct scanner *scanner, const char *fault)
{
	if (!scanner->context->damage)
		scanner->context->damage = fault;
	scanner->in.at = scanner->in.end;
}

static bool finish(const struct scanner *scanner, struct error *err)
{
	const char *fault =
		scanner->in.overrun ? "it runs past the unit's end" : scanner->context->damage;

	return !fault || error_set(err, "damaged DWARF at or before 0x%" PRIx64 ": %s",
				   dwarf_offset_of(scanner->unit, scanner->position), fault);
}

/* NULL at the end of a list of siblings. */
static inline const struct abbrev *next_abbrev(struct scanner *scanner)
{
	if (scanner->in.at == scanner->in.end) {
		scanner->in.overrun |= !scanner->context->damage;
		return NULL;
	}
	scanner->position = (entry_ref)scanner->in.at;
	scanner->sibling = 0;
	const uint64_t code = cursor_uleb(&scanner->in);

	if (!code)
		return NULL;
	const struct abbrev *abbrev = abbrev_find(scanner->abbrevs, scanner->abbrev_count, code);

	if (!abbrev)
		stop(scanner, "an entry has an unknown abbreviation code");
	return abbrev;
}

static inline struct attribute take_step(struct scanner *scanner, const struct step *step)
{
	struct attribute attribute = {
		.value = step->constant, .name = step->name, .form = step->form};

	cursor_skip(&scanner->in, step->skip);
	if (step->size > 0 && step->size <= 8)
		attribute.value = cursor_uint(&scanner->in, (size_t)step->size);
	else if (!attribute_read(&attribute, &scanner->in, scanner->unit))
		stop(scanner, "an attribute has an unknown form");
	return attribute;
}

/* With a null `entry`, only finds the end and the sibling. */
static void take_steps(struct scanner *scanner, const struct abbrev *abbrev, struct entry *entry)
{
	const struct step *step = scanner->steps + abbrev->first_step;

	for (uint32_t left = abbrev->step_count; left; left--, step++) {
		const struct attribute attribute = take_step(scanner, step);

		if (attribute.name == DW_AT_sibling)
			scanner->sibling = attribute.form >= DW_FORM_ref1 &&
							   attribute.form <= DW_FORM_ref_udata
						   ? attribute.value
						   : 0;
		else if (entry && step->is_wanted)
			entry_apply(entry, &attribute, scanner->context);
	}
	cursor_skip(&scanner->in, abbrev->tail);
}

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

static inline string_id name_at(const struct scanner *scanner, const uint8_t *bytes,
				struct spot spot)
{
	return spot.size ? debug_string(scanner->context, scanner->unit->file,
					load_u32(bytes + spot.at, scanner->in.big_endian))
			 : NO_NAME;
}

static inline entry_ref reference_at(struct scanner *scanner, const uint8_t *bytes,
				     struct spot spot)
{
	const uint32_t offset = number_at(scanner, bytes, spot);

	if (offset >= (size_t)(scanner->unit->end - scanner->unit->start))
		stop(scanner, "a reference is out of bounds");
	return spot.size ? (entry_ref)scanner->unit->start + offset : 0;
}

static inline void skip_attributes(struct scanner *scanner, const struct abbrev *abbrev)
{
	if (abbrev->size != VARIABLE_SIZE && !abbrev->has_children)
		cursor_skip(&scanner->in, (uint64_t)abbrev->size);
	else
		take_steps(scanner, abbrev, NULL);
}

static inline bool jump_to_sibling(struct scanner *scanner)
{
	const struct dwarf_unit *unit = scanner->unit;

	if (!scanner->sibling)
		return false;
	if (scanner->sibling < (size_t)(scanner->in.at - unit->start) ||
	    scanner->sibling > (size_t)(unit->end - unit->start))
		stop(scanner, "a sibling pointer is out of bounds");
	else
		scanner->in.at = unit->start + scanner->sibling;
	return true;
}

static void skip_children(struct scanner *scanner)
{
	for (size_t depth = !jump_to_sibling(scanner); depth;) {
		const struct abbrev *abbrev = next_abbrev(scanner);

		if (!abbrev) {
			depth--;
			continue;
		}
		skip_attributes(scanner, abbrev);
		depth += abbrev->has_children && !jump_to_sibling(scanner);
	}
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
	return finish(&scanner, err);
}

bool direct_read_entry(const struct abbrev_cache *cache, struct unit_context *context,
		       entry_ref ref, struct entries *entries, struct error *err)
{
	struct scanner scanner = scanner_at(cache, context, ref);
	const struct abbrev *abbrev = next_abbrev(&scanner);

	if (abbrev)
		read_head(&scanner, abbrev, true, entries);
	else
		stop(&scanner, "a reference leads to no entry");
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
