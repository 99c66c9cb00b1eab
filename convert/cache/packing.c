#include "convert/cache/packing.h"

/* From the lowest bit, facts are a head's tag or a part's width, 17 flags, and a signed value. */
enum { FLAGS_SHIFT = 8, HAS_TYPE = 1 << 16, VALUE_SHIFT = 25 };

static uint64_t facts_of(uint64_t value, uint32_t low_byte, uint32_t flags, bool has_type)
{
	return value << VALUE_SHIFT | (flags | (has_type ? HAS_TYPE : 0)) << FLAGS_SHIFT | low_byte;
}

static bool can_have_key(const struct abbrev *abbrev)
{
	return abbrev->is_type || abbrev->tag == DW_TAG_subprogram;
}

/* Those of a function are not part of its type. */
static bool may_have_tags(const struct abbrev *abbrev)
{
	return abbrev->tag != DW_TAG_subprogram && abbrev->tag != DW_TAG_formal_parameter &&
	       (abbrev->has_chain || (abbrev->has_children && !abbrev->part_tag));
}

/* A pointer has no name, so the text of its one tag takes that place. No other tag fits in a key.
 */
static bool pack_tag(const struct packer *packer, entry_ref ref, struct entry *entry)
{
	struct error ignored; /* translating it will meet the same */
	const struct body *body = &packer->reader->body;

	if (entry->tag != DW_TAG_pointer_type || entry->name ||
	    !unit_reader_body(packer->reader, ref, true, &ignored) ||
	    body->annotations.count != 1 || !body->annotations.items->is_type_tag)
		return false;
	entry->name = body->annotations.items->text;
	entry->encoding = 1; /* which sets it apart from a pointer that has a name */
	return true;
}

static struct packing_plan plan_for(const struct abbrev *abbrev, uint32_t raw_limit)
{
	const bool is_head =
		abbrev->is_plain_head && can_have_key(abbrev) && !may_have_tags(abbrev);
	const bool is_indexed =
		abbrev->name_form >= DW_FORM_strx1 && abbrev->name_form <= DW_FORM_strx4;
	const struct spot none = {0};
	const struct spot value = is_head ? abbrev->width : abbrev->value;
	const struct spot width = is_head ? none : abbrev->width;

	return (struct packing_plan){
		.facts = facts_of((uint64_t)value.constant << abbrev->value_shift,
				  is_head ? abbrev->tag : width.constant, abbrev->flags,
				  abbrev->type.mask),
		.name_mask = abbrev->name.mask,
		.type_mask = abbrev->type.mask,
		.value_mask = value.mask,
		.is_indexed = is_indexed,
		.number_limit = abbrev->number_limit,
		.name_flag = abbrev->name_form ? RAW_NAME : 0,
		.name_limit = abbrev->name_form == DW_FORM_strp || is_indexed ? raw_limit
									      : !abbrev->name_form,
		.name_at = (uint8_t)(1 + abbrev->name.at),
		.type_at = (uint8_t)(1 + abbrev->type.at),
		.value_at = (uint8_t)(1 + value.at),
		.width_at = (uint8_t)(1 + width.at),
		.width_mask = (uint8_t)width.mask,
		.value_shift = (uint8_t)(VALUE_SHIFT + abbrev->value_shift),
		.size = (uint8_t)(1 + abbrev->plain_size),
		.role = is_head		       ? ROLE_HEAD
			: abbrev->has_chain    ? 0
			: abbrev->number_limit ? DW_TAG_enumerator
					       : (uint8_t)abbrev->plain_part_tag,
	};
}

void packer_begin(struct packer *packer, struct unit_reader *reader, bool trusts_offsets)
{
	struct unit_context *context = &reader->roots.items[0].context;
	const struct dwarf_unit *unit = context->unit;
	const struct bytes *sections = unit->file->sections.bytes;
	const struct bytes offsets = sections[DEBUG_STR_OFFSETS];
	/* Plans are for the commoner byte order alone. */
	const uint32_t count = unit->file->big_endian ? 0 : context->direct_count;

	packer->reader = reader;
	packer->scanner = scanner_at(&reader->abbrevs, context, (entry_ref)unit->root);
	packer->start = unit->start;
	packer->raw_limit =
		trusts_offsets ? (uint32_t)MIN(sections[DEBUG_STR].size, SHORT_NAME - RAW_NAME) : 0;
	if (unit->offset_size != 4 ||
	    !bytes_slice(offsets, context->str_offsets_base,
			 offsets.size - context->str_offsets_base, &packer->name_table))
		packer->name_table.size = 0;
	for (uint32_t i = 0; i < INT8_MAX; i++)
		packer->plans[i + 1] =
			i < count ? plan_for(&packer->scanner.abbrevs[i], packer->raw_limit)
				  : (struct packing_plan){0};
}

/* GCC writes up to three letters inline. The length of such a name, or else 0. */
static uint32_t take_short_name(const uint8_t *text, name_token *name)
{
	uint32_t length = 0;

	for (*name = SHORT_NAME; length < 3 && text[length]; length++)
		*name |= (uint32_t)text[length] << 8 * length;
	return text[length] ? 0 : length;
}

/* Finding a string's id would miss the cache, so that is the last resort. */
static name_token token_of(const struct packer *packer, const struct attribute *name)
{
	uint64_t offset = name->form == DW_FORM_strp ? name->value : UINT64_MAX;
	name_token token;

	if (name->form == DW_FORM_string && name->data && take_short_name(name->data, &token))
		return token;
	if (name->form >= DW_FORM_strx1 && name->form <= DW_FORM_strx4 &&
	    name->value < packer->name_table.size / 4)
		offset = load_u32(packer->name_table.data + 4 * name->value,
				  packer->scanner.in.big_endian);
	return offset < packer->raw_limit ? RAW_NAME | (uint32_t)offset
					  : attribute_string(packer->scanner.context, name);
}

const uint8_t *read_odd_name(const struct packer *packer, const uint8_t *at, name_token *name)
{
	const struct scanner *scanner = &packer->scanner;
	const struct abbrev *abbrev = &scanner->abbrevs[*at - 1];
	struct attribute attribute = {.value = number_at(at + 1, &abbrev->name, false),
				      .form = abbrev->name_form};

	if (attribute.form == DW_FORM_string) {
		const uint32_t length = take_short_name(at + 1, name);

		return length ? at + length + 1 : NULL;
	}
	if (form_is_long_index(attribute.form)) {
		if (!(at = take_index(at + 1, &attribute.value)))
			return NULL;
		at--;
	}
	*name = attribute.form == DW_FORM_strp
			? debug_string(scanner->context, scanner->file, attribute.value)
			: token_of(packer, &attribute);
	return at;
}

bool token_has_letters(const struct packer *packer, name_token name)
{
	return name < RAW_NAME || name >= SHORT_NAME
		       ? name != NO_NAME
		       : packer->scanner.file->sections.bytes[DEBUG_STR].data[name - RAW_NAME];
}

/* As take_steps(), but the entry's name is a token. */
static void read_attributes(struct packer *packer, const struct abbrev *abbrev, struct entry *entry)
{
	struct scanner *scanner = &packer->scanner;
	name_token name = NO_NAME;

	for (uint32_t i = 0; i < abbrev->step_count; i++) {
		const struct step *step = &scanner->steps[abbrev->first_step + i];
		const struct attribute attribute = take_step(scanner, step);

		if (step->name == DW_AT_sibling)
			note_sibling(scanner, &attribute);
		else if (step->is_wanted && step->name == DW_AT_name)
			name = token_of(packer, &attribute);
		else if (step->is_wanted)
			entry_apply(entry, &attribute, scanner->context);
	}
	cursor_skip(&scanner->in, abbrev->tail);
	entry->name = entry->flags & ENTRY_LINKAGE_NAME ? entry->name : name;
}

static bool find_head_facts(const struct entry *entry, uint64_t *facts)
{
	*facts = facts_of(entry->size | (uint64_t)entry->encoding << 32, entry->tag, entry->flags,
			  entry->type);
	return entry->size <= UINT32_MAX && entry->encoding <= INT8_MAX &&
	       !(entry->flags & (ENTRY_REVERSED | ENTRY_STUB));
}

static bool find_part_facts(struct part part, uint64_t *facts)
{
	const uint64_t most = UINT64_MAX >> VALUE_SHIFT;

	*facts = facts_of(part.value, part.bit_size, part.flags, part.type);
	return part.bit_size <= UINT8_MAX && part.value + most / 2 < most;
}

struct found_entry read_any(struct packer *packer, const uint8_t *at, uint16_t part_tag)
{
	struct scanner *scanner = &packer->scanner;

	scanner->in.at = at;
	const struct abbrev *abbrev = next_abbrev(scanner);

	if (!abbrev)
		return (struct found_entry){.end = part_tag && is_sound(scanner) ? scanner->in.at
										 : NULL};
	struct entry entry = {.tag = abbrev->tag};
	uint64_t facts = 0;
	bool fits = true;

	read_attributes(packer, abbrev, &entry);
	if (scanner->context->reads_bodies && (!part_tag || entry.tag == part_tag) &&
	    may_have_tags(abbrev))
		fits = pack_tag(packer, (entry_ref)at, &entry) && find_head_facts(&entry, &facts);
	else if (entry.tag == DW_TAG_LLVM_annotation)
		fits = part_tag == DW_TAG_formal_parameter || !scanner->context->reads_bodies;
	else if (!part_tag)
		fits = can_have_key(abbrev) && find_head_facts(&entry, &facts);
	else if (entry.tag == part_tag)
		fits = find_part_facts(entry_as_part(&entry, scanner->unit), &facts);
	else if (entry.tag == DW_TAG_unspecified_parameters)
		facts = facts_of(0, 0, ENTRY_VARIADIC, false);
	if (part_tag && abbrev->has_children)
		skip_children(scanner);
	const size_t type = entry.type ? entry.type - scanner->unit_start : 0;

	fits &= type < scanner->unit_size && is_sound(scanner);
	return (struct found_entry){{facts, entry.name, (uint32_t)type},
				    fits ? scanner->in.at : NULL,
				    abbrev,
				    scanner->sibling};
}
