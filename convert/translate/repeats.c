#include "convert/translate/translator.h"

/* A tag has this bit, and then its name and whether it is a union's. Other ids index `known`. */
#define TAG_FORM 0x80000000U
enum { UNSEEN, NO_FORM, VOID_FORM, FIRST_FORM };

enum { MAX_DEPTH = 64 };

struct form {
	uint64_t size;
	string_id name;
	form_id target;
	uint32_t part_count;
	uint16_t flags;
	uint8_t tag, encoding;
	struct part parts[]; /* their types are forms */
};

enum { HEADER_SLOTS = (sizeof(struct form) + sizeof(struct part) - 1) / sizeof(struct part) };

static form_id cite_anew(struct translator *translator, entry_ref ref, form_id guess,
			 uint32_t depth);

static inline form_id cite(struct translator *translator, entry_ref ref, form_id guess,
			   uint32_t depth)
{
	if (!ref)
		return VOID_FORM;
	const form_id form =
		translator->repeats.cited_as.items[unit_reader_peek(translator->reader, ref)];

	return form ? form : cite_anew(translator, ref, guess, depth + 1);
}

static inline bool fits(struct translator *translator, head_id id, const struct form *form,
			uint32_t depth)
{
	const struct entries *entries = &translator->reader->entries;
	const struct entry *entry = &entries->heads.items[id];
	uint32_t index = entry->first_part;

	if (entry->size != form->size || entry->name != form->name ||
	    entry->part_count != form->part_count || entry->flags != form->flags ||
	    entry->tag != form->tag || entry->encoding != form->encoding ||
	    cite(translator, entry->type, form->target, depth) != form->target)
		return false;
	for (const struct part *known = form->parts, *end = known + form->part_count; known < end;
	     known++) {
		const struct part *part = &entries->parts.items[index++];

		if (memcmp(&part->value, &known->value,
			   sizeof *part - offsetof(struct part, value)) != 0 ||
		    cite(translator, part->type, (form_id)known->type, depth) != known->type)
			return false;
	}
	return true;
}

static bool is_record(const struct entry *entry)
{
	return entry->tag == DW_TAG_structure_type || entry->tag == DW_TAG_union_type;
}

/* Whether the translator takes it as it stands, with no loss and no look at anything else. */
static bool is_usual(const struct translator *translator, const struct entry *entry)
{
	if (entry->flags & (ENTRY_REVERSED | ENTRY_STUB))
		return false;
	switch (entry->tag) {
	case DW_TAG_base_type:
		return base_type_is_plain(translator, entry);
	case DW_TAG_pointer_type:
		return pointer_size_of(translator, entry) == translator->pointer_size;
	case DW_TAG_array_type:
		return !entry->size;
	case DW_TAG_enumeration_type:
		return !(entry->flags & ENTRY_DECLARATION) || !entry->size;
	default:
		return tag_is_type(entry->tag);
	}
}

static bool part_is_usual(const struct entry *entry, struct part part)
{
	if (!is_record(entry))
		return !(part.flags & ENTRY_NO_VALUE);
	return !part.flags && (!part.bit_size || (part.name && part.bit_size <= UINT8_MAX));
}

static form_id intern_form(struct translator *translator, const struct entry *entry, form_id target)
{
	struct repeats *repeats = &translator->repeats;

	vec_reset(&repeats->scratch, (size_t)HEADER_SLOTS + entry->part_count);
	struct form *form = (struct form *)repeats->scratch.items;

	*form = (struct form){entry->size,  entry->name,	 target,	 entry->part_count,
			      entry->flags, (uint8_t)entry->tag, entry->encoding};
	for (uint32_t i = 0; i < entry->part_count; i++) {
		form->parts[i] = translator->reader->entries.parts.items[entry->first_part + i];
		form->parts[i].type = cite(translator, form->parts[i].type, UNSEEN, 0);
	}
	const uint32_t index = intern(&repeats->forms, form,
				      sizeof *form + entry->part_count * sizeof *form->parts);

	if (FIRST_FORM + index == repeats->known.count)
		vec_push(&repeats->known,
			 {(const struct form *)intern_get(&repeats->forms, index)->data,
			  NO_RECEIPT});
	return FIRST_FORM + index;
}

/* For when the guess is wrong. */
static form_id build_form(struct translator *translator, head_id id, uint32_t depth)
{
	const struct entry entry = *reader_head(translator->reader, id);
	const form_id target = is_usual(translator, &entry)
				       ? cite(translator, entry.type, UNSEEN, depth)
				       : NO_FORM;

	for (uint32_t i = 0; target != NO_FORM && i < entry.part_count; i++) {
		const struct part part =
			translator->reader->entries.parts.items[entry.first_part + i];

		if (!part_is_usual(&entry, part) ||
		    cite(translator, part.type, UNSEEN, depth) == NO_FORM)
			return NO_FORM;
	}
	return target == NO_FORM || translator->has_failed
		       ? NO_FORM
		       : intern_form(translator, &entry, target);
}

static inline form_id form_of(struct translator *translator, head_id id, form_id guess,
			      uint32_t depth)
{
	const struct repeats *repeats = &translator->repeats;

	if (guess - FIRST_FORM < repeats->known.count - FIRST_FORM &&
	    fits(translator, id, repeats->known.items[guess].form, depth))
		return guess;
	return build_form(translator, id, depth);
}

/* UNSEEN if it is not cited by one. */
static inline form_id tag_of(const struct entry *entry)
{
	return is_record(entry) && entry->name && !(entry->flags & (ENTRY_REVERSED | ENTRY_STUB))
		       ? TAG_FORM | entry->name << 1 | (entry->tag == DW_TAG_union_type)
		       : UNSEEN;
}

static form_id cite_anew(struct translator *translator, entry_ref ref, form_id guess,
			 uint32_t depth)
{
	struct repeats *repeats = &translator->repeats;
	const head_id id = translator_find(translator, ref);
	const struct entry *entry = reader_head(translator->reader, id);

	if (id >= translator->reader->scope_end) {
		vec_extend(&repeats->cited_as, (size_t)id + 1);
		/* It is no root, so nothing would bring the definition of that name. */
		if (entry->name)
			return NO_FORM;
	}
	if (!id || repeats->cited_as.items[id])
		return id ? repeats->cited_as.items[id] : NO_FORM;
	form_id form = tag_of(entry);

	if (!form) {
		/* What leads back here meanwhile finds that there is no form. */
		repeats->cited_as.items[id] = NO_FORM;
		form = depth < MAX_DEPTH ? form_of(translator, id, guess, depth) : NO_FORM;
	}
	return repeats->cited_as.items[id] = form;
}

static form_id *guess_for(struct translator *translator, const struct entry *root)
{
	struct repeats *repeats = &translator->repeats;
	const string_id name =
		root->name || !root->part_count
			? root->name
			: translator->reader->entries.parts.items[root->first_part].name;
	const size_t key = 2 * (size_t)name + (root->tag == DW_TAG_typedef || !root->name);

	if (key >= repeats->guesses.count)
		vec_extend(&repeats->guesses, key + 1);
	return &repeats->guesses.items[key];
}

static form_id form_of_root(struct translator *translator, head_id id)
{
	const struct entry *entry = reader_head(translator->reader, id);
	form_id *cited_as = &translator->repeats.cited_as.items[id];
	const form_id tag = tag_of(entry);

	if (*cited_as && !tag)
		return *cited_as;
	form_id *guess = guess_for(translator, entry);

	*cited_as = tag ? tag : NO_FORM;
	*guess = form_of(translator, id, *guess, 0);
	if (!tag)
		translator->repeats.cited_as.items[id] = *guess;
	return *guess;
}

void repeats_recognise(struct translator *translator)
{
	struct repeats *repeats = &translator->repeats;
	uint32_t kept = 0;

	if (!repeats->forms.shards) {
		intern_init(&repeats->forms);
		vec_extend(&repeats->known, FIRST_FORM);
	}
	repeats->novelties.count = 0;
	vec_reset(&repeats->cited_as, translator->reader->scope_end);
	EACH (root, &translator->roots) {
		const form_id form = form_of_root(translator, *root);
		const receipt_id receipt = repeats->known.items[form].receipt;

		if (receipt) {
			vec_push(&translator->unit.repeats, receipt);
			reader_head(translator->reader, *root)->is_repeat = true;
			continue;
		}
		if (form != NO_FORM)
			vec_push(&repeats->novelties, {*root, form});
		translator->roots.items[kept++] = *root;
	}
	translator->roots.count = kept;
}

void repeats_keep_receipts(struct translator *translator)
{
	const struct unit *unit = &translator->unit;

	EACH (novelty, &translator->repeats.novelties) {
		const type_id type = reader_head(translator->reader, novelty->head)->translation;

		if (type < unit->receipts.count)
			translator->repeats.known.items[novelty->form].receipt =
				unit->receipts.items[type];
	}
}

void repeats_free(struct repeats *repeats)
{
	intern_free(&repeats->forms);
	vec_free(&repeats->known);
	vec_free(&repeats->guesses);
	vec_free(&repeats->cited_as);
	vec_free(&repeats->scratch);
	vec_free(&repeats->novelties);
}
