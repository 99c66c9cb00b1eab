#include "convert/translate/translator.h"

static bool part_is_usual(const struct entry *entry, struct part part)
{
	if (tag_of_parts(entry->tag) != DW_TAG_member)
		return !(part.flags & ENTRY_NO_VALUE);
	return !part.flags && (!part.bit_size || part.name);
}

bool translator_finds_usual(struct translator *translator, entry_ref ref)
{
	const head_id id = translator_find(translator, ref);
	const struct entry *entry = reader_head(translator->reader, id);

	for (uint32_t i = 0; i < entry->part_count; i++)
		if (!part_is_usual(entry,
				   translator->reader->entries.parts.items[entry->first_part + i]))
			return false;
	switch (entry->tag) {
	case DW_TAG_base_type:
		return base_type_is_plain(translator, entry);
	case DW_TAG_pointer_type:
		return pointer_size_of(translator, entry) == translator->pointer_size;
	case DW_TAG_atomic_type:
		return !atomic_record(translator, entry);
	case DW_TAG_array_type:
		return !entry->size;
	case DW_TAG_enumeration_type:
		return !(entry->flags & ENTRY_DECLARATION) || !entry->size;
	default:
		return id;
	}
}

static void take_root(struct translator *translator, mark_id id)
{
	struct repeats *repeats = &translator->repeats;
	struct mark *mark = &translator->reader->outline.marks.items[id];
	const form_id form = forms_take_root(&repeats->forms, mark->position);
	const receipt_id receipt = forms_memo(&repeats->forms, form)->receipt;

	if (receipt) {
		vec_push(&translator->unit.repeats, receipt);
		mark->receipt = receipt;
		return;
	}
	const head_id head = translator_find(translator, mark->position);

	if (!head || !translator_keeps(translator, reader_head(translator->reader, head)))
		return;
	vec_push(&translator->roots, head);
	if (form != NO_FORM)
		vec_push(&repeats->novelties, {head, NO_TYPE, form});
}

type_id translate_declared(struct translator *translator, entry_ref ref)
{
	struct repeats *repeats = &translator->repeats;
	struct unit *unit = &translator->unit;
	struct unit_reader *reader = translator->reader;

	/* Following a symbol into another unit may have moved what the scanner points to. */
	repeats->forms.readings.scanner =
		scanner_at(&reader->abbrevs, &reader->roots.items[0].context, ref);
	const form_id form = forms_take_root(&repeats->forms, ref);
	const receipt_id receipt = forms_memo(&repeats->forms, form)->receipt;
	const type_id type = receipt ? graph_add(&unit->graph, (struct type){.kind = KIND_FUNCTION})
				     : translate_prototype(translator, ref);

	if (receipt) {
		vec_push(&unit->repeats, receipt);
		vec_extend(&unit->receipts, (size_t)type + 1);
		unit->receipts.items[type] = receipt;
	} else if (form != NO_FORM) {
		vec_push(&repeats->novelties, {NO_HEAD, type, form});
	}
	return type;
}

bool repeats_recognise(struct translator *translator, const struct unit_root *root)
{
	struct repeats *repeats = &translator->repeats;
	const enum standing least =
		translator->keeps->all_types ? STANDING_NAMELESS_RECORD : STANDING_NAMED;

	if (!unit_reader_skim(translator->reader, root, least, &repeats->notable, translator->err))
		return false;
	repeats->novelties.count = 0;
	forms_begin(&repeats->forms, translator);
	EACH (mark, &repeats->notable)
		take_root(translator, *mark);
	return is_sound(&repeats->forms.readings.scanner);
}

void repeats_attach_receipts(struct translator *translator)
{
	const struct unit_reader *reader = translator->reader;
	struct unit *unit = &translator->unit;

	vec_extend(&unit->receipts, unit->graph.types.count);
	EACH (id, &translator->repeats.notable) {
		const struct mark *mark = &reader->outline.marks.items[*id];

		unit->receipts.items[reader_head(reader, mark->head)->translation] = mark->receipt;
	}
	unit->receipts.items[NO_TYPE] = NO_RECEIPT;
}

void repeats_keep_receipts(struct translator *translator)
{
	const struct unit *unit = &translator->unit;

	EACH (novelty, &translator->repeats.novelties) {
		const type_id type =
			novelty->head ? reader_head(translator->reader, novelty->head)->translation
				      : novelty->type;

		if (type < unit->receipts.count)
			forms_memo(&translator->repeats.forms, novelty->form)->receipt =
				unit->receipts.items[type];
	}
}

void repeats_free(struct repeats *repeats)
{
	forms_free(&repeats->forms);
	vec_free(&repeats->notable);
	vec_free(&repeats->novelties);
}
