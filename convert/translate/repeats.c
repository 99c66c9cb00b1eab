#include "convert/translate/translator.h"

/* Any other id is an index in the pool, or a tag: this bit, the name, and whether it is a union's.
 */
enum { UNSEEN, NO_FORM, VOID_FORM, FIRST_FORM };
#define TAG_FORM 0x80000000U

enum { MAX_DEPTH = 64, WIDTH_SHIFT = 48 };

/* Its parts follow, as members. */
struct form {
	uint64_t size;
	string_id name;
	form_id target;
	uint32_t tag, flags, encoding, padding;
};

enum { HEADER_SLOTS = sizeof(struct form) / sizeof(struct member) };

static form_id find_form(struct translator *translator, head_id id, uint32_t depth);

static inline form_id cite(struct translator *translator, entry_ref ref, uint32_t depth)
{
	const struct repeats *repeats = &translator->repeats;

	if (!ref)
		return VOID_FORM;
	const head_id id = translator_find(translator, ref);

	if (id < repeats->cited_as.count && repeats->cited_as.items[id])
		return repeats->cited_as.items[id];
	return find_form(translator, id, depth + 1);
}

static bool is_record(const struct entry *entry)
{
	return entry->tag == DW_TAG_structure_type || entry->tag == DW_TAG_union_type;
}

/* Whether the translator takes it as it stands, with no loss and no look at anything else. */
static bool is_usual(const struct translator *translator, const struct entry *entry, head_id id)
{
	if ((entry->flags & (ENTRY_REVERSED | ENTRY_STUB)) ||
	    (entry->name && id >= translator->reader->scope_end))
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

static bool push_parts(struct translator *translator, const struct entry *entry, uint32_t first,
		       uint32_t depth)
{
	const bool has_types =
		entry->tag != DW_TAG_array_type && entry->tag != DW_TAG_enumeration_type;

	for (uint32_t i = 0; i < entry->part_count; i++) {
		const struct part part =
			translator->reader->entries.parts.items[entry->first_part + i];
		struct member member = {part.value, part.name, part.flags};

		if (part.flags & ENTRY_NO_VALUE)
			return false;
		if (has_types) {
			if (part.flags || part.value >> WIDTH_SHIFT ||
			    (part.bit_size && (!part.name || part.bit_size > UINT8_MAX)))
				return false;
			member.value |= (uint64_t)part.bit_size << WIDTH_SHIFT;
			member.type = cite(translator, part.type, depth);
			if (member.type == NO_FORM)
				return false;
		}
		translator->repeats.stack.items[first + i] = member;
	}
	return true;
}

static form_id intern_form(struct repeats *repeats, const void *form, uint32_t slots)
{
	const form_id id = FIRST_FORM + intern_along(&repeats->forms, &repeats->trail, form,
						     slots * sizeof(struct member));

	if (id >= repeats->known.count)
		vec_extend(&repeats->known, id + 1);
	return id;
}

static form_id build_form(struct translator *translator, head_id id, uint32_t depth)
{
	struct repeats *repeats = &translator->repeats;
	const struct entry entry = *reader_head(translator->reader, id);
	const bool has_target = !is_record(&entry) && entry.tag != DW_TAG_base_type;

	if (depth > MAX_DEPTH || !is_usual(translator, &entry, id))
		return NO_FORM;
	const struct form form = {entry.size,
				  entry.name,
				  has_target ? cite(translator, entry.type, depth) : VOID_FORM,
				  entry.tag,
				  entry.flags,
				  entry.encoding,
				  0};
	const uint32_t top = repeats->stack.count, slots = HEADER_SLOTS + entry.part_count;

	if (form.target == NO_FORM)
		return NO_FORM;
	vec_reserve(&repeats->stack, (size_t)top + slots);
	repeats->stack.count += slots;
	const bool is_whole = push_parts(translator, &entry, top + HEADER_SLOTS, depth);

	repeats->stack.count = top;
	memcpy(repeats->stack.items + top, &form, sizeof form);
	return is_whole ? intern_form(repeats, repeats->stack.items + top, slots) : NO_FORM;
}

/* What leads back to an entry meanwhile finds that it has no form. */
static form_id find_form(struct translator *translator, head_id id, uint32_t depth)
{
	struct repeats *repeats = &translator->repeats;

	if (id >= repeats->cited_as.count)
		vec_extend(&repeats->cited_as, (size_t)id + 1);
	repeats->cited_as.items[id] = NO_FORM;
	const form_id form = build_form(translator, id, depth);

	return repeats->cited_as.items[id] = form;
}

static void cite_by_tags(struct translator *translator)
{
	const struct unit_reader *reader = translator->reader;
	struct repeats *repeats = &translator->repeats;

	vec_reset(&repeats->cited_as, reader->scope_end);
	for (head_id id = 1; id < reader->scope_end; id++) {
		const struct entry *entry = reader_head(reader, id);
		const bool has_tag = is_record(entry) & (entry->name != NO_NAME) &
				     !(entry->flags & (ENTRY_REVERSED | ENTRY_STUB));

		repeats->cited_as.items[id] =
			has_tag ? TAG_FORM | entry->name << 1 | (entry->tag == DW_TAG_union_type)
				: UNSEEN;
	}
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
	cite_by_tags(translator);
	EACH (root, &translator->roots) {
		const form_id cited = repeats->cited_as.items[*root];
		const form_id form = cited & TAG_FORM ? build_form(translator, *root, 0)
				     : cited	      ? cited
						      : find_form(translator, *root, 0);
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
	vec_free(&repeats->trail.next);
	vec_free(&repeats->known);
	vec_free(&repeats->cited_as);
	vec_free(&repeats->stack);
	vec_free(&repeats->novelties);
}
