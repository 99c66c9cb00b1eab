/* The btf_type_tag and btf_decl_tag attributes, and the types that lie in functions. */
#include "convert/translate/translator.h"

/* NULL after a failure. It holds until the next call. */
static const struct body *body_of(struct translator *translator, entry_ref ref)
{
	translator->has_failed = translator->has_failed ||
				 !unit_reader_body(translator->reader, ref, false, translator->err);
	return translator->has_failed ? NULL : &translator->reader->body;
}

static type_id add_tag(struct translator *translator, struct type tag, string_id text,
		       uint64_t index)
{
	tag.count = 1;
	return graph_add_copy(&translator->unit.graph, tag,
			      &(struct member){.value = index, .name = text});
}

type_id annotate_pointee(struct translator *translator, const struct entry *pointer, type_id target)
{
	const struct body *body =
		translator->keeps->type_tags ? body_of(translator, pointer->position) : NULL;

	for (uint32_t i = 0; body && i < body->annotations.count; i++)
		if (body->annotations.items[i].is_type_tag)
			target = add_tag(translator,
					 (struct type){.kind = KIND_TYPE_TAG, .ref = target},
					 body->annotations.items[i].text, 0);
	return target;
}

/* Padding and members that cannot be placed are left out of the type, so positions may differ. */
static bool find_member(const struct translator *translator, const struct entry *entry,
			const struct type *record, uint32_t part, uint64_t *index)
{
	const struct part *wanted =
		&translator->reader->entries.parts.items[entry->first_part + part];
	const struct member *members = graph_members(&translator->unit.graph, record);

	for (*index = MIN(part + 1, record->count); (*index)-- > 0;)
		if (members[*index].name == wanted->name && members[*index].value == wanted->value)
			return true;
	return false;
}

void annotate_type(struct translator *translator, const struct entry *entry, type_id id)
{
	const struct body *body =
		translator->keeps->decl_tags ? body_of(translator, entry->position) : NULL;
	const struct type type = *graph_type(&translator->unit.graph, id);

	for (uint32_t i = 0; body && i < body->annotations.count; i++) {
		const struct annotation *annotation = &body->annotations.items[i];
		uint64_t index = TAG_ON_WHOLE;

		if (!annotation->is_type_tag &&
		    (!annotation->part ||
		     (annotation->part <= entry->part_count &&
		      find_member(translator, entry, &type, annotation->part - 1, &index))))
			add_tag(translator, (struct type){.kind = KIND_DECL_TAG, .ref = id},
				annotation->text, index);
	}
}

type_id annotate_symbol(struct translator *translator, entry_ref ref, type_id type)
{
	const struct body *body = translator->keeps->decl_tags ? body_of(translator, ref) : NULL;

	for (uint32_t i = 0; body && i < body->annotations.count; i++) {
		const struct annotation *annotation = &body->annotations.items[i];

		if (!annotation->is_type_tag)
			type = add_tag(translator,
				       (struct type){.kind = KIND_DECL_TAG,
						     .encoding = TAG_ON_SYMBOL,
						     .ref = type},
				       annotation->text,
				       annotation->part ? annotation->part - 1 : TAG_ON_WHOLE);
	}
	return type;
}

void annotate_calls(struct translator *translator, const struct entry *entry, type_id id)
{
	struct type *type = graph_type(&translator->unit.graph, id);
	const bool is_definition = kind_has_tag(type->kind) || type->kind == KIND_TYPEDEF;
	string_id file = NO_NAME;

	if (translator->has_failed ||
	    (!is_definition && type->kind != KIND_ARRAY && type->kind != KIND_FUNCTION))
		return;
	const bool needs_file = is_definition && (type->name || type->kind == KIND_ENUM) &&
				translator->keeps->sources;
	const struct entry_facts facts =
		unit_reader_facts(translator->reader, entry->position, needs_file ? &file : NULL);

	if (type->kind == KIND_ARRAY)
		type->flags |= facts.is_vector ? TYPE_VECTOR : 0;
	else if (type->kind == KIND_FUNCTION)
		type->encoding = facts.convention;
	else if (type->kind != KIND_ENUM)
		type_set_alignment(type, facts.alignment);
	if (file)
		vec_push(&translator->unit.sources, {id, file});
}

void translate_local_types(struct translator *translator)
{
	const struct unit_reader *reader = translator->reader;

	EACH (ref, &reader->entries.local_types)
		if (!(reader_head(reader, translator_find(translator, *ref))->flags &
		      ENTRY_DECLARATION))
			translate_reference(translator, *ref);
}
