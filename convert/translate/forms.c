#include "common/base/hash.h"
#include "convert/translate/translator.h"

/* These fit no entry. */
enum { UNSEEN, VOID_FORM = NO_FORM + 1, FIRST_FORM };
#define END UINT64_MAX /* as an item's facts */

/* A tag is cited as this bit, its name's token, and whether it is a union's. */
enum { TAG_FORM = 1 << 29 };

enum { MAX_DEPTH = 64 };

/* UNSEEN if it is not cited by one. */
static inline form_id tag_of(const struct finding *head)
{
	const uint16_t tag = head->abbrev->tag;

	return (tag == DW_TAG_structure_type || tag == DW_TAG_union_type) && head->reading.name
		       ? TAG_FORM | head->reading.name << 1 | (tag == DW_TAG_union_type)
		       : UNSEEN;
}

static inline uint32_t cell_of(form_id form, uint32_t offset)
{
	return form * 4 + offset % 4;
}

// NOLINTBEGIN(misc-no-recursion): it ends at MAX_DEPTH

static form_id cite(struct forms *forms, uint32_t offset, form_id guess, uint32_t depth);

/* A reading is either compared with the item at an index, or recorded in the scratch. */
enum purpose { COMPARE, RECORD };

HOT bool take(struct forms *forms, struct reading reading, enum purpose purpose, form_id index,
	      uint32_t depth)
{
	if (purpose == RECORD) {
		const form_id type = cite(forms, reading.type, UNSEEN, depth + 1);

		vec_push(&forms->scratch, {{reading.facts, reading.name, type}});
		return type != NO_FORM;
	}
	const union item known = forms->items.items[index];

	return known.facts == reading.facts && known.name == reading.name &&
	       reading.type / 4 < forms->cells.count &&
	       (forms->cells.items[reading.type / 4] == cell_of(known.type, reading.type) ||
		cite(forms, reading.type, known.type, depth + 1) == known.type);
}

/* Takes the entry and its parts. False if any is refused. */
HOT bool walk(struct forms *forms, const struct finding *head, enum purpose purpose, form_id index,
	      uint32_t depth)
{
	struct readings *readings = &forms->readings;
	const uint8_t tag = (uint8_t)head->abbrev->part_tag;
	const uint8_t *at = head->end;

	if (!take(forms, head->reading, purpose, index++, depth))
		return false;
	while (tag) {
		struct reading reading;
		const uint8_t *end = read_plain(readings, at, tag, &reading);

		if (!end) {
			const struct finding child = at < readings->scanner.plain_end && !*at
							     ? (struct finding){.end = at + 1}
							     : read_any(readings, at, tag);

			if (!(at = end = child.end))
				return false;
			if (!child.abbrev) {
				check_sibling(&readings->scanner, head->sibling, end);
				break;
			}
			if (child.abbrev->tag != tag && !child.reading.facts)
				continue;
			reading = child.reading;
		}
		if (!take(forms, reading, purpose, index++, depth))
			return false;
		at = end;
	}
	return purpose == RECORD || forms->items.items[index].facts == END;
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
		if (fresh[i].type >= TAG_FORM &&
		    !token_has_letters(&forms->readings, (fresh[i].type - TAG_FORM) >> 1))
			return NO_FORM;
	if (forms->items.count + count >= TAG_FORM ||
	    !translator_finds_usual(forms->translator, forms->outline->start + offset))
		return NO_FORM;
	*known = forms->items.count + 1;
	vec_extend(&forms->items, (size_t)*known + count);
	memcpy(forms->items.items + *known, fresh, count * sizeof *fresh);
	return *known;
}

/* For when the guess is wrong. Comparing may have met damage, after which nothing reads. */
static form_id build_form(struct forms *forms, uint32_t offset, uint32_t depth)
{
	const struct finding head = read_head(&forms->readings, forms->readings.start + offset);
	const uint32_t first = forms->scratch.count;
	const form_id form = head.end && walk(forms, &head, RECORD, UNSEEN, depth)
				     ? keep_form(forms, offset, first)
				     : NO_FORM;

	forms->scratch.count = first;
	return form;
}

HOT form_id form_of(struct forms *forms, uint32_t offset, const struct finding *head, form_id guess,
		    uint32_t depth)
{
	return guess < TAG_FORM && walk(forms, head, COMPARE, guess, depth)
		       ? guess
		       : build_form(forms, offset, depth);
}

HOT form_id settle(struct forms *forms, uint32_t offset, bool is_marked, form_id guess,
		   uint32_t depth)
{
	const struct finding head = read_head(&forms->readings, forms->readings.start + offset);

	/* A named one in an inner scope is no root, so nothing would bring its definition. */
	if (!head.end || !head.abbrev->is_type || depth >= MAX_DEPTH ||
	    (!is_marked && head.reading.name))
		return NO_FORM;
	const form_id tag = tag_of(&head);

	return tag ? tag : form_of(forms, offset, &head, guess, depth);
}

static form_id cite_other(struct forms *forms, uint32_t offset, form_id guess, uint32_t depth)
{
	const entry_ref ref = forms->outline->start + offset;
	form_id form = offset ? map_get(&forms->others, offset) : VOID_FORM;

	if (form || ref <= (entry_ref)forms->readings.scanner.unit->root ||
	    ref >= forms->outline->end)
		return form ? form : NO_FORM;
	const mark_id mark = outline_search(forms->outline, ref);

	*map_at(&forms->others, offset) = NO_FORM;
	form = settle(forms, offset, forms->outline->marks.items[mark].position == ref, guess,
		      depth);
	return *map_at(&forms->others, offset) = form;
}

static form_id cite(struct forms *forms, uint32_t offset, form_id guess, uint32_t depth)
{
	if (!outline_peek(forms->outline, forms->outline->start + offset))
		return cite_other(forms, offset, guess, depth);
	uint32_t *cell = &forms->cells.items[offset / 4];

	if (!*cell) {
		/* What leads back here meanwhile finds that there is no form. */
		*cell = cell_of(NO_FORM, offset);
		*cell = cell_of(settle(forms, offset, true, guess, depth), offset);
	}
	return *cell / 4;
}

// NOLINTEND(misc-no-recursion)

form_id forms_take_root(struct forms *forms, entry_ref ref)
{
	const uint32_t offset = (uint32_t)(ref - forms->outline->start);
	uint32_t spare = 0;
	uint32_t *cell =
		outline_peek(forms->outline, ref) ? &forms->cells.items[offset / 4] : &spare;

	if (*cell && *cell / 4 < TAG_FORM)
		return *cell / 4;
	const struct finding head = read_head(&forms->readings, forms->readings.start + offset);

	if (!head.end)
		return NO_FORM;
	const form_id tag = tag_of(&head);
	form_id guess = forms_memo(forms, forms->last_root)->next_root;

	if (forms->items.items[guess].name != head.reading.name)
		guess = map_get(&forms->by_name, head.reading.name);
	*cell = cell_of(tag ? tag : NO_FORM, offset);
	const form_id form = form_of(forms, offset, &head, guess, 0);

	if (form == NO_FORM)
		return form;
	if (!tag && head.abbrev->is_type)
		*cell = cell_of(form, offset);
	if (form != guess)
		*map_at(&forms->by_name, head.reading.name) = form;
	return forms->last_root = forms_memo(forms, forms->last_root)->next_root = form;
}

void forms_begin(struct forms *forms, struct translator *translator)
{
	struct unit_reader *reader = translator->reader;

	while (forms->items.count < FIRST_FORM)
		vec_push(&forms->items, {{.facts = END}});
	forms->translator = translator;
	forms->outline = &reader->outline;
	forms->last_root = NO_FORM;
	readings_begin(&forms->readings, &reader->abbrevs, &reader->roots.items[0].context,
		       !reader->uses_tape && !reader->unit->file->is_split);
	vec_reset(&forms->cells, reader->outline.buckets.count);
	forms->cells.items[0] = cell_of(VOID_FORM, 0);
	map_clear(&forms->others);
}

void forms_free(struct forms *forms)
{
	vec_free(&forms->items);
	vec_free(&forms->scratch);
	vec_free(&forms->cells);
	map_free(&forms->by_hash);
	map_free(&forms->by_name);
	map_free(&forms->others);
}
