#include "common/base/hash.h"
#include "convert/dwarf/plain.h"
#include "convert/translate/translator.h"

/* These fit no entry. */
enum { UNSEEN, VOID_FORM = NO_FORM + 1, FIRST_FORM };
#define END UINT64_MAX /* as an item's facts */

/* A tag is cited as this bit, its name's token, and whether it is a union's. */
#define TAG_FORM 0x80000000U

/* A token without either bit is a string's id. */
enum { RAW_NAME = 1 << 29, SHORT_NAME = 1 << 28 };

enum { MAX_DEPTH = 64 };

/* An entry or a part, before its reference is followed. */
struct reading {
	uint64_t facts;
	name_token name;
	uint32_t type; /* an offset in the unit; 0 for void */
};

/* ---- Bytes to readings ---- */

static inline uint64_t head_facts(uint32_t size, uint8_t encoding, uint16_t tag, uint16_t flags)
{
	return (uint64_t)size << 32 | (uint32_t)encoding << 24 | (uint32_t)tag << 16 | flags;
}

/* The value has 40 bits, with a sign. */
static inline uint64_t part_facts(uint64_t value, uint32_t bit_size, uint16_t flags)
{
	return value << 24 | bit_size << 16 | flags;
}

/* GCC writes up to three letters inline. The length of such a name, or else 0. */
static inline uint32_t take_short_name(const uint8_t *text, name_token *name)
{
	uint32_t length = 0;

	for (*name = SHORT_NAME; length < 3 && text[length]; length++)
		*name |= (uint32_t)text[length] << 8 * length;
	return text[length] ? 0 : length;
}

/* Finding a string's id would miss the cache, so that is the last resort. */
static name_token token_of(const struct forms *forms, const struct attribute *name)
{
	uint64_t offset = name->form == DW_FORM_strp ? name->value : UINT64_MAX;
	name_token token;

	if (name->form == DW_FORM_string && take_short_name(name->data, &token))
		return token;
	if (name->form >= DW_FORM_strx1 && name->form <= DW_FORM_strx4 &&
	    name->value < forms->name_table.size / 4)
		offset = load_u32(forms->name_table.data + 4 * name->value,
				  forms->scanner.in.big_endian);
	return offset < forms->raw_names ? RAW_NAME | (uint32_t)offset
					 : attribute_string(forms->scanner.context, name);
}

/* Returns where the spots are counted from, or NULL. */
HOT const uint8_t *take_token(const struct forms *forms, const struct abbrev *abbrev,
			      const uint8_t *bytes, name_token *name)
{
	const uint32_t number = load_u32(bytes + abbrev->name.at, false) & abbrev->name.mask;

	if (abbrev->has_simple_name && number < forms->raw_names) {
		*name = number | (abbrev->name.mask & RAW_NAME);
	} else if (abbrev->has_simple_name) {
		*name = abbrev->name.mask
				? debug_string(forms->scanner.context, forms->scanner.file, number)
				: NO_NAME;
	} else if (abbrev->name_form != DW_FORM_string) {
		*name = token_of(forms,
				 &(struct attribute){.value = number, .form = abbrev->name_form});
	} else {
		const uint32_t length = take_short_name(bytes, name);

		return length ? bytes + length + 1 : NULL;
	}
	return bytes;
}

/* Returns the entry's end, or NULL if it is not plain after all. */
HOT const uint8_t *read_plain(const struct forms *forms, const struct abbrev *abbrev,
			      const uint8_t *at, bool is_head, struct reading *reading)
{
	const uint8_t *bytes = take_token(forms, abbrev, at + 1, &reading->name);

	if (!bytes)
		return NULL;
	const uint32_t width = number_at(bytes, &abbrev->width, false);

	reading->type = load_u32(bytes + abbrev->type.at, false) & abbrev->type.mask;
	reading->facts = is_head ? head_facts(width, 0, abbrev->tag, abbrev->flags)
				 : part_facts((uint64_t)number_at(bytes, &abbrev->value, false)
						      << abbrev->value_shift,
					      width, abbrev->flags);
	/* A reference to offset 0 is damage, not void. */
	return !reading->type == !abbrev->type.mask ? bytes + abbrev->plain_size : NULL;
}

/* What the general route found. Its end is NULL if it cannot be part of a form. */
struct finding {
	struct reading reading;
	const uint8_t *end;
	const struct abbrev *abbrev; /* NULL at the end of a list */
};

/* Returns the token of its name. */
static name_token read_attributes(struct forms *forms, const struct abbrev *abbrev,
				  struct entry *entry)
{
	struct scanner *scanner = &forms->scanner;
	name_token name = NO_NAME;

	for (uint32_t i = 0; i < abbrev->step_count; i++) {
		const struct step *step = &scanner->steps[abbrev->first_step + i];
		const struct attribute attribute = take_step(scanner, step);

		if (step->is_wanted && step->name == DW_AT_name)
			name = token_of(forms, &attribute);
		else if (step->is_wanted && step->name != DW_AT_sibling)
			entry_apply(entry, &attribute, scanner->context);
	}
	cursor_skip(&scanner->in, abbrev->tail);
	return name;
}

static struct finding read_any(struct forms *forms, const uint8_t *at, uint16_t part_tag)
{
	struct scanner *scanner = &forms->scanner;

	scanner->in.at = at;
	const struct abbrev *abbrev = next_abbrev(scanner);
	struct entry entry = {.tag = abbrev ? abbrev->tag : 0};
	struct reading reading = {0};
	bool fits = true;

	if (abbrev)
		entry.name = read_attributes(forms, abbrev, &entry);
	const size_t type = entry.type ? entry.type - scanner->unit_start : 0;

	if (abbrev && !part_tag) {
		reading = (struct reading){
			head_facts((uint32_t)entry.size, entry.encoding, entry.tag, entry.flags),
			entry.name, (uint32_t)type};
		fits = abbrev->is_type && entry.size <= UINT32_MAX &&
		       !(entry.flags & (ENTRY_REVERSED | ENTRY_STUB));
	} else if (abbrev && abbrev->tag == part_tag) {
		const struct part part = entry_as_part(&entry, scanner->unit);

		reading = (struct reading){part_facts(part.value, part.bit_size, part.flags),
					   part.name, (uint32_t)type};
		fits = part.bit_size <= UINT8_MAX && (part.value + (1ULL << 39)) >> 40 == 0;
	} else if (entry.tag == DW_TAG_unspecified_parameters) {
		reading.facts = ENTRY_VARIADIC;
	}
	if (abbrev && part_tag && abbrev->has_children)
		skip_children(scanner);
	fits &= (!entry.type || type - 1 < scanner->unit_size) && !scanner->in.overrun &&
		!scanner->context->damage && (abbrev || part_tag);
	return (struct finding){reading, fits ? scanner->in.at : NULL, abbrev};
}

HOT struct finding read_head(struct forms *forms, const uint8_t *at)
{
	struct finding head = {.abbrev = peek_abbrev(&forms->scanner, at)};

	if (head.abbrev && head.abbrev->is_plain_type &&
	    (head.end = read_plain(forms, head.abbrev, at, true, &head.reading)))
		return head;
	return read_any(forms, at, 0);
}

/* UNSEEN if it is not cited by one. */
static inline form_id tag_of(const struct finding *head)
{
	const uint16_t tag = head->abbrev->tag;

	return (tag == DW_TAG_structure_type || tag == DW_TAG_union_type) && head->reading.name
		       ? TAG_FORM | head->reading.name << 1 | (tag == DW_TAG_union_type)
		       : UNSEEN;
}

/* ---- Readings to forms ---- */

static form_id cite_anew(struct forms *forms, uint32_t offset, mark_id mark, form_id guess,
			 uint32_t depth);

HOT form_id cite(struct forms *forms, uint32_t offset, form_id guess, uint32_t depth)
{
	const mark_id mark = outline_peek_at(forms->outline, offset);
	const form_id form = offset ? forms->cited_as.items[mark] : VOID_FORM;

	return form ? form : cite_anew(forms, offset, mark, guess, depth + 1);
}

/* Records a reading in the scratch, or else compares it with the item at `index`. */
HOT bool take(struct forms *forms, struct reading reading, bool records, form_id index,
	      uint32_t depth)
{
	if (records) {
		const form_id type = cite(forms, reading.type, UNSEEN, depth);

		vec_push(&forms->scratch, {{reading.facts, reading.name, type}});
		return type != NO_FORM;
	}
	const union item known = forms->items.items[index];

	return known.facts == reading.facts && known.name == reading.name &&
	       cite(forms, reading.type, known.type, depth) == known.type;
}

/* Takes the entry and its parts. Returns where they end, or NULL if any is refused. */
HOT const uint8_t *walk(struct forms *forms, const struct finding *head, bool records,
			form_id index, uint32_t depth)
{
	const uint16_t tag = head->abbrev->type_part_tag;
	const uint8_t *at = head->end;

	if (!take(forms, head->reading, records, index++, depth))
		return NULL;
	while (tag) {
		const struct abbrev *abbrev = peek_abbrev(&forms->scanner, at);
		struct reading reading;
		const uint8_t *end;

		if (abbrev && abbrev->plain_part_tag == tag &&
		    (end = read_plain(forms, abbrev, at, false, &reading))) {
			at = end;
		} else if (at < forms->scanner.plain_end && !*at) {
			at++;
			break;
		} else {
			const struct finding child = read_any(forms, at, tag);

			at = child.end;
			if (!at || !child.abbrev)
				break;
			if (child.abbrev->tag != tag && !child.reading.facts)
				continue;
			reading = child.reading;
		}
		if (!take(forms, reading, records, index++, depth))
			return NULL;
	}
	return records || forms->items.items[index].facts == END ? at : NULL;
}

/* A raw token may be that of an empty string, which is no tag. */
static bool is_true_tag(const struct forms *forms, form_id form)
{
	const name_token name = (form & ~TAG_FORM) >> 1;

	return !(form & TAG_FORM) || !(name & RAW_NAME) ||
	       forms->scanner.file->sections.bytes[DEBUG_STR].data[name - RAW_NAME];
}

/* Keeps the items from `first` on as a form, unless they are one already. */
static form_id keep_form(struct forms *forms, uint32_t offset, uint32_t first)
{
	vec_push(&forms->scratch, {{.facts = END}});
	const union item *fresh = forms->scratch.items + first;
	const uint32_t count = forms->scratch.count - first;
	form_id *known = map_at(&forms->by_hash, hash_bytes(fresh, count * sizeof *fresh));

	if (*known && count <= forms->items.count - *known &&
	    memcmp(forms->items.items + *known, fresh, count * sizeof *fresh) == 0)
		return *known;
	for (uint32_t i = 0; i < count; i++)
		if (!is_true_tag(forms, fresh[i].type))
			return NO_FORM;
	if (!translator_finds_usual(forms->translator, forms->scanner.unit_start + offset))
		return NO_FORM;
	*known = forms->items.count + 1;
	vec_extend(&forms->items, (size_t)*known + count);
	memcpy(forms->items.items + *known, fresh, count * sizeof *fresh);
	return *known;
}

/* For when the guess is wrong. */
static form_id build_form(struct forms *forms, uint32_t offset, uint32_t depth)
{
	const struct finding head = read_head(forms, forms->unit_bytes + offset);
	const uint32_t first = forms->scratch.count;
	const form_id form =
		walk(forms, &head, true, UNSEEN, depth) ? keep_form(forms, offset, first) : NO_FORM;

	forms->scratch.count = first;
	return form;
}

HOT form_id form_of(struct forms *forms, uint32_t offset, const struct finding *head, form_id guess,
		    uint32_t depth)
{
	return guess < TAG_FORM && walk(forms, head, false, guess, depth)
		       ? guess
		       : build_form(forms, offset, depth);
}

HOT form_id settle(struct forms *forms, uint32_t offset, bool is_marked, form_id guess,
		   uint32_t depth)
{
	const struct finding head = read_head(forms, forms->unit_bytes + offset);

	/* A named one in an inner scope is no root, so nothing would bring its definition. */
	if (!head.end || depth >= MAX_DEPTH || (!is_marked && head.reading.name))
		return NO_FORM;
	const form_id tag = tag_of(&head);

	return tag ? tag : form_of(forms, offset, &head, guess, depth);
}

static form_id cite_unmarked(struct forms *forms, uint32_t offset, form_id guess, uint32_t depth)
{
	const entry_ref ref = forms->scanner.unit_start + offset;
	form_id form = map_get(&forms->others, offset);

	if (form || ref <= (entry_ref)forms->scanner.unit->root || ref >= forms->outline->end)
		return form ? form : NO_FORM;
	const mark_id mark = outline_search(forms->outline, ref);

	*map_at(&forms->others, offset) = NO_FORM;
	form = settle(forms, offset, forms->outline->marks.items[mark].position == ref, guess,
		      depth);
	return *map_at(&forms->others, offset) = form;
}

static form_id cite_anew(struct forms *forms, uint32_t offset, mark_id mark, form_id guess,
			 uint32_t depth)
{
	if (!mark)
		return cite_unmarked(forms, offset, guess, depth);
	/* What leads back here meanwhile finds that there is no form. */
	forms->cited_as.items[mark] = NO_FORM;
	return forms->cited_as.items[mark] = settle(forms, offset, true, guess, depth);
}

form_id forms_take_root(struct forms *forms, mark_id mark)
{
	const uint32_t offset =
		(uint32_t)(forms->outline->marks.items[mark].position - forms->scanner.unit_start);
	form_id form = forms->cited_as.items[mark];

	if (form != UNSEEN && form < TAG_FORM)
		return form;
	const struct finding head = read_head(forms, forms->unit_bytes + offset);
	const form_id tag = head.end ? tag_of(&head) : NO_FORM;

	forms->cited_as.items[mark] = tag ? tag : NO_FORM;
	if (!head.end)
		return NO_FORM;
	const form_id *next = &forms_memo(forms, forms->last_root)->next_root;

	form = *next;
	if (forms->items.items[form].name != head.reading.name)
		form = map_get(&forms->by_name, head.reading.name);
	const form_id guess = form;

	form = form_of(forms, offset, &head, guess, 0);
	if (!tag)
		forms->cited_as.items[mark] = form;
	if (form == NO_FORM)
		return form;
	if (form != guess)
		*map_at(&forms->by_name, head.reading.name) = form;
	return forms->last_root = forms_memo(forms, forms->last_root)->next_root = form;
}

void forms_begin(struct forms *forms, struct translator *translator)
{
	struct unit_reader *reader = translator->reader;
	struct unit_context *context = &reader->roots.items[0].context;
	const struct dwarf_unit *unit = reader->unit;
	const struct bytes *sections = unit->file->sections.bytes;

	while (forms->items.count < FIRST_FORM)
		vec_push(&forms->items, {{.facts = END}});
	forms->translator = translator;
	forms->outline = &reader->outline;
	forms->scanner = scanner_at(&reader->abbrevs, context, (entry_ref)unit->root);
	forms->unit_bytes = unit->start;
	/* The short route is compiled for the commoner byte order alone. */
	if (unit->file->big_endian)
		forms->scanner.direct_count = 0;
	forms->last_root = NO_FORM;
	forms->raw_names = reader->names.uses_tape || unit->file->is_split
				   ? 0
				   : (uint32_t)MIN(sections[DEBUG_STR].size, (size_t)RAW_NAME);
	if (unit->offset_size != 4 ||
	    !bytes_slice(sections[DEBUG_STR_OFFSETS], context->str_offsets_base,
			 sections[DEBUG_STR_OFFSETS].size - context->str_offsets_base,
			 &forms->name_table))
		forms->name_table.size = 0;
	vec_reset(&forms->cited_as, reader->outline.marks.count);
	map_clear(&forms->others);
}

void forms_free(struct forms *forms)
{
	vec_free(&forms->items);
	vec_free(&forms->scratch);
	vec_free(&forms->cited_as);
	map_free(&forms->by_hash);
	map_free(&forms->by_name);
	map_free(&forms->others);
}
