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

/* Such a type is translated in every unit, so that lowering can see it. */
static bool tells_char_sign(const struct translator *translator, const struct entry *entry)
{
	return translator->format->dialect.signs_plain_char && entry->tag == DW_TAG_base_type &&
	       entry->size == 1;
}

bool repeats_fit_char_sign(struct translator *translator)
{
	struct repeats *repeats = &translator->repeats;

	if (!translator->format->dialect.signs_plain_char)
		return true;
	const enum char_sign sign =
		graph_char_sign(&translator->unit.graph, string_intern(translator->strings, "char"),
				translator->unit.char_sign);

	repeats->char_sign = repeats->char_sign ? repeats->char_sign : sign;
	return sign && sign == repeats->char_sign;
}

static void take_root(struct translator *translator, mark_id id)
{
	struct repeats *repeats = &translator->repeats;
	struct mark *mark = &translator->reader->outline.marks.items[id];
	const key_id key = keys_take_root(&repeats->keys, mark->position);
	const cached_shape cached = keys_header(&repeats->keys, key)->cached;

	if (cached) {
		vec_push(&translator->unit.repeats, cached);
		mark->cached = cached;
		return;
	}
	const head_id head = translator_find(translator, mark->position);

	if (!head || !translator_keeps(translator, reader_head(translator->reader, head)))
		return;
	vec_push(&translator->roots, head);
	if (key != NO_KEY && !tells_char_sign(translator, reader_head(translator->reader, head)))
		vec_push(&repeats->new_roots, {head, NO_TYPE, key});
}

type_id translate_declared(struct translator *translator, entry_ref ref)
{
	struct repeats *repeats = &translator->repeats;
	struct unit *unit = &translator->unit;
	struct unit_reader *reader = translator->reader;

	/* Following a symbol into another unit may have moved what the scanner points to. */
	repeats->keys.packer.scanner =
		scanner_at(&reader->abbrevs, &reader->roots.items[0].context, ref);
	const key_id key = keys_take_root(&repeats->keys, ref);
	const cached_shape cached = keys_header(&repeats->keys, key)->cached;
	const type_id type = cached ? graph_add(&unit->graph, (struct type){.kind = KIND_FUNCTION})
				    : translate_prototype(translator, ref);

	if (cached) {
		vec_push(&unit->repeats, cached);
		vec_extend(&unit->cached_shapes, (size_t)type + 1);
		unit->cached_shapes.items[type] = cached;
	} else if (key != NO_KEY) {
		vec_push(&repeats->new_roots, {NO_HEAD, type, key});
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
	repeats->new_roots.count = 0;
	keys_begin(&repeats->keys, translator);
	EACH (mark, &repeats->notable)
		take_root(translator, *mark);
	return is_sound(&repeats->keys.packer.scanner);
}

void repeats_attach_shapes(struct translator *translator)
{
	const struct unit_reader *reader = translator->reader;
	struct unit *unit = &translator->unit;

	vec_extend(&unit->cached_shapes, unit->graph.types.count);
	EACH (id, &translator->repeats.notable) {
		const struct mark *mark = &reader->outline.marks.items[*id];

		unit->cached_shapes.items[reader_head(reader, mark->head)->translation] =
			mark->cached;
	}
	unit->cached_shapes.items[NO_TYPE] = NOT_CACHED;
}

void repeats_keep_shapes(struct translator *translator)
{
	const struct unit *unit = &translator->unit;

	EACH (new_root, &translator->repeats.new_roots) {
		const type_id type =
			new_root->head
				? reader_head(translator->reader, new_root->head)->translation
				: new_root->type;

		if (type < unit->cached_shapes.count)
			keys_header(&translator->repeats.keys, new_root->key)->cached =
				unit->cached_shapes.items[type];
	}
}

void repeats_free(struct repeats *repeats)
{
	keys_free(&repeats->keys);
	vec_free(&repeats->notable);
	vec_free(&repeats->new_roots);
}
