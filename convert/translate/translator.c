#include "convert/translate/translator.h"

#include <inttypes.h>

enum qualifier { CONST = 1, VOLATILE = 2, RESTRICT = 4, TRANSPARENT = 8 };

static struct entry *head_of(const struct translator *translator, head_id id)
{
	return reader_head(translator->reader, id);
}

static type_id add_type(struct translator *translator, struct type type)
{
	return graph_add(&translator->unit.graph, type);
}

static type_id void_type(struct translator *translator)
{
	if (!translator->void_type)
		translator->void_type = add_type(
			translator, void_named(string_intern(translator->strings, "void")));
	return translator->void_type;
}

/* ---- References ---- */

/* 0 for a type that is more than a wrapper around another, or is kept as it stands. */
static uint32_t qualifier_of(const struct translator *translator, const struct entry *entry)
{
	switch (entry->tag) {
	case DW_TAG_const_type:
		return translator->keeps->qualifiers ? 0 : CONST;
	case DW_TAG_volatile_type:
		return translator->keeps->qualifiers ? 0 : VOLATILE;
	case DW_TAG_restrict_type:
		return translator->keeps->qualifiers ? 0 : RESTRICT;
	default:
		return (entry->flags & ENTRY_STUB) || entry_is_other_qualifier(entry) ||
				       (entry->tag == DW_TAG_typedef && !entry->name)
			       ? TRANSPARENT
			       : 0;
	}
}

static bool is_padded_atomic(struct translator *translator, head_id id)
{
	if (head_of(translator, id)->tag != DW_TAG_atomic_type)
		return false;
	const struct entry atomic = *head_of(translator, id);

	return atomic_padded_size(translator, &atomic);
}

static type_id schedule(struct translator *translator, head_id head, uint32_t qualifiers)
{
	const type_id id = add_type(translator, (struct type){0});

	vec_push(&translator->pending, {head, id, qualifiers});
	return id;
}

/* Compilers nest qualifiers in any order. One order lets their types merge. */
static type_id qualify(struct translator *translator, type_id id, uint32_t qualifiers)
{
	static const struct {
		enum qualifier bit;
		uint8_t kind;
	} from_inside[] = {
		{CONST, KIND_CONST}, {VOLATILE, KIND_VOLATILE}, {RESTRICT, KIND_RESTRICT}};

	for (size_t i = 0; qualifiers && i < COUNT_OF(from_inside); i++) {
		const size_t at = translator->format->dialect.puts_const_outermost
					  ? COUNT_OF(from_inside) - 1 - i
					  : i;

		if (qualifiers & from_inside[at].bit)
			id = add_type(translator,
				      (struct type){.kind = from_inside[at].kind, .ref = id});
	}
	return id;
}

/* In C a qualified array is an array of qualified elements, and a function has no qualifiers. */
static type_id translate_qualified(struct translator *translator, entry_ref ref,
				   uint32_t qualifiers)
{
	for (uint32_t steps = 0; ref; steps++) {
		const head_id id = translator_find(translator, ref);
		const bool is_padded = is_padded_atomic(translator, id);
		struct entry *entry = head_of(translator, id);

		if (steps > translator->reader->entries.heads.count) {
			error_format(translator->err, "damaged DWARF: qualifiers form a cycle");
			translator->has_failed = true;
		}
		if (translator->has_failed)
			return NO_TYPE;
		if (qualifier_of(translator, entry) && !is_padded) {
			qualifiers |= qualifier_of(translator, entry) & ~(uint32_t)TRANSPARENT;
			ref = entry->flags & ENTRY_STUB ? entry->origin : entry->type;
			continue;
		}
		if (entry->tag == DW_TAG_array_type && qualifiers) {
			uint32_t *known =
				map_at(&translator->qualified_arrays, map_pair(id, qualifiers));

			if (!*known)
				*known = schedule(translator, id, qualifiers);
			return *known;
		}
		if (!entry->translation)
			entry->translation = schedule(translator, id, 0);
		return qualify(translator, entry->translation,
			       entry->tag == DW_TAG_subroutine_type ? 0 : qualifiers);
	}
	return qualify(translator, void_type(translator), qualifiers);
}

static inline type_id translate_head(struct translator *translator, head_id id)
{
	struct entry *entry = head_of(translator, id);

	if (entry->translation || !id)
		return entry->translation;
	const type_id type = qualifier_of(translator, entry)
				     ? translate_qualified(translator, entry->position, 0)
				     : schedule(translator, id, 0);

	return head_of(translator, id)->translation = type;
}

inline type_id translate_reference(struct translator *translator, entry_ref ref)
{
	return ref ? translate_head(translator, translator_find(translator, ref))
		   : void_type(translator);
}

/* ---- Records ---- */

/* Makes room for the members, which are then added one by one; nothing else adds any meanwhile. */
static struct member *begin_members(struct translator *translator, struct type *type, uint32_t most)
{
	struct graph *graph = &translator->unit.graph;

	vec_reserve(&graph->members, (size_t)graph->members.count + most);
	type->first = graph->members.count;
	return graph_members(graph, type);
}

static struct type end_members(struct translator *translator, struct type type)
{
	translator->unit.graph.members.count += type.count;
	return type;
}

static struct type make_function(struct translator *translator, const struct entry *entry)
{
	struct type type = {.kind = KIND_FUNCTION,
			    .ref = translate_reference(translator, entry->type),
			    .flags = entry->flags & ENTRY_VARIADIC ? TYPE_VARIADIC : 0};
	struct member *parameters = begin_members(translator, &type, entry->part_count);

	for (; type.count < entry->part_count; type.count++) {
		const struct part part = part_of(translator, entry->first_part + type.count);

		parameters[type.count] = (struct member){
			.name = part.name, .type = translate_reference(translator, part.type)};
	}
	return end_members(translator, type);
}

type_id translate_function(struct translator *translator, const struct entry *entry)
{
	const type_id id = add_type(translator, make_function(translator, entry));

	if (translator->keeps->call_facts)
		annotate_calls(translator, entry, id);
	return id;
}

static struct type make_array(struct translator *translator, const struct entry *entry,
			      uint32_t qualifiers)
{
	type_id element = qualifiers ? translate_qualified(translator, entry->type, qualifiers)
				     : translate_reference(translator, entry->type);

	for (uint32_t i = entry->part_count; i > 1; i--)
		element = add_type(
			translator,
			array_of(element, part_of(translator, entry->first_part + i - 1).value));
	return array_of(element,
			entry->part_count ? part_of(translator, entry->first_part).value : 0);
}

/* A member has its own offset, so any padding of an _Atomic there is an ordinary hole. */
static type_id translate_member_type(struct translator *translator, entry_ref ref)
{
	if (!ref)
		return void_type(translator);
	const head_id id = translator_find(translator, ref);

	return head_of(translator, id)->tag == DW_TAG_atomic_type
		       ? translate_reference(translator, head_of(translator, id)->type)
		       : translate_head(translator, id);
}

static void fill_record(struct translator *translator, const struct entry *entry, struct type *type)
{
	struct member *members = begin_members(translator, type, entry->part_count);
	uint64_t bits_end = 0;

	for (uint32_t i = 0; i < entry->part_count; i++) {
		const struct part part = part_of(translator, entry->first_part + i);

		if ((part.flags & (ENTRY_NO_VALUE | ENTRY_NEGATIVE)) || part.bit_size > UINT8_MAX) {
			losses_add(translator->losses, LOSS_TYPE, translator->unit.name,
				   "%s%s lacks the member %s, which %s", type_keyword(type),
				   translator_text(translator, entry->name),
				   translator_text(translator, part.name),
				   part.bit_size > UINT8_MAX ? "is over 255 bits wide"
							     : "has no fixed place");
			continue;
		}
		if (part.bit_size && !part.name)
			continue; /* padding */
		type_id member_type = translate_member_type(translator, part.type);

		if (part.flags & ENTRY_OLD_BIT_OFFSET)
			vec_push(&translator->doubts,
				 {UNPLACED_MEMBER, type->first + type->count, member_type, 0});
		if (part.bit_size >= 32)
			vec_push(&translator->doubts,
				 {WIDE_MEMBER, type->first + type->count, member_type, 0});
		if (part.bit_size)
			member_type = add_type(translator, slice_of(member_type, part.bit_size));
		members[type->count++] = (struct member){part.value, part.name, member_type};
		translator->has_overlap |=
			type->kind == KIND_STRUCT && !part.bit_size && part.value < bits_end;
		bits_end = part.bit_size ? part.value + part.bit_size : 0;
	}
}

static void fill_enum(struct translator *translator, const struct entry *entry, struct type *type)
{
	struct member *members = begin_members(translator, type, entry->part_count);

	for (uint32_t i = 0; i < entry->part_count; i++) {
		const struct part part = part_of(translator, entry->first_part + i);

		if (part.flags & ENTRY_NEGATIVE)
			type->encoding = INTEGER_SIGNED;
		if (part.flags & ENTRY_NO_VALUE)
			losses_add(translator->losses, LOSS_ENUMERATOR, translator->unit.name,
				   "%s of enum %s does not fit in 64 bits",
				   translator_text(translator, part.name),
				   translator_text(translator, entry->name));
		else
			members[type->count++] = (struct member){part.value, part.name, NO_TYPE};
	}
}

static struct type make_tagged(struct translator *translator, const struct entry *entry,
			       enum type_kind kind)
{
	struct type type = {.kind = (uint8_t)kind, .name = entry->name, .size = entry->size};
	const bool is_declared =
		(entry->flags & ENTRY_DECLARATION) && (entry->name || !entry->part_count);

	/* `enum e : short;` is complete without its enumerators, and may be held by value. */
	if (is_declared && kind == KIND_ENUM && entry->size) {
		type.visibility = HIDDEN;
		return type;
	}
	if (is_declared)
		return (struct type){
			.kind = KIND_FORWARD,
			.encoding = (uint8_t)kind,
			.name = entry->name ? entry->name
					    : string_intern(translator->strings, UNDESCRIBED_TAG)};
	if (entry->is_repeat)
		return (struct type){.kind = KIND_FORWARD,
				     .encoding = (uint8_t)kind,
				     .name = entry->name,
				     .size = entry->size,
				     .flags = TYPE_REPEAT};
	if (kind == KIND_ENUM)
		fill_enum(translator, entry, &type);
	else
		fill_record(translator, entry, &type);
	return end_members(translator, type);
}

static struct type make_pointer(struct translator *translator, const struct entry *entry)
{
	const uint64_t size = pointer_size_of(translator, entry);

	if (size == translator->pointer_size) {
		const type_id target = translator->type_unit_tags
					       ? translate_type_unit_pointee(translator, entry)
					       : translate_reference(translator, entry->type);

		return (struct type){.kind = KIND_POINTER,
				     .ref = translator_meets_tags(translator)
						    ? annotate_pointee(translator, entry, target)
						    : target};
	}
	losses_add(translator->losses, LOSS_TYPE, translator->unit.name,
		   "pointers of %" PRIu64
		   " bytes are written as integers, since the output's are of %u",
		   size, translator->pointer_size);
	if (size > sizeof(uint64_t))
		return array_of_bytes(translator, size);
	SCOPED char *name = text_format("__pointer%" PRIu64, 8 * size);

	return (struct type){.kind = KIND_INTEGER,
			     .name = string_intern(translator->strings, name),
			     .size = size,
			     .bits = (uint16_t)(8 * size)};
}

static struct type make_type(struct translator *translator, const struct entry *entry,
			     uint32_t qualifiers)
{
	switch (entry->tag) {
	case DW_TAG_base_type:
		return translate_base_type(translator, entry);
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type: /* how Clang passes variables to OpenMP's outlined functions */
		return make_pointer(translator, entry);
	case DW_TAG_typedef:
		return (struct type){.kind = KIND_TYPEDEF,
				     .name = entry->name,
				     .ref = translate_reference(translator, entry->type)};
	case DW_TAG_const_type:
	case DW_TAG_volatile_type:
	case DW_TAG_restrict_type:
		return (struct type){.kind = entry->tag == DW_TAG_const_type	  ? KIND_CONST
					     : entry->tag == DW_TAG_volatile_type ? KIND_VOLATILE
										  : KIND_RESTRICT,
				     .ref = translate_reference(translator, entry->type)};
	case DW_TAG_array_type:
		return make_array(translator, entry, qualifiers);
	case DW_TAG_subroutine_type:
		return make_function(translator, entry);
	case DW_TAG_structure_type:
		return make_tagged(translator, entry, KIND_STRUCT);
	case DW_TAG_union_type:
		return make_tagged(translator, entry, KIND_UNION);
	case DW_TAG_enumeration_type:
		return make_tagged(translator, entry, KIND_ENUM);
	case DW_TAG_atomic_type:
		return translate_padded_atomic(translator, entry);
	case DW_TAG_unspecified_type: {
		const type_id nothing = void_type(translator);

		if (strstr(string_text(translator->strings, entry->name), "nullptr"))
			return (struct type){.kind = KIND_POINTER, .ref = nothing};
		return *graph_type(&translator->unit.graph, nothing);
	}
	default:
		return translate_stand_in(translator, entry);
	}
}

static void fill_pending(struct translator *translator)
{
	while (translator->pending.count) {
		const struct pending_type pending = vec_pop(&translator->pending);
		const struct entry entry = *head_of(translator, pending.head);
		struct type type;

		if (!translator->is_cxx || !translate_beyond_c(translator, &entry, &type))
			type = make_type(translator, &entry, pending.qualifiers);
		if ((entry.flags & ENTRY_LOCAL) &&
		    (type.kind == KIND_TYPEDEF || kind_has_tag(type.kind)) && type.name)
			type.visibility = HIDDEN;
		if (translator->has_overlap)
			vec_push(&translator->doubts, {OVERLAP, 0, pending.type, 0});
		translator->has_overlap = false;
		if (entry.tag == DW_TAG_array_type && entry.size)
			vec_push(&translator->doubts, {SIZED_ARRAY, 0, pending.type, entry.size});
		if (entry.tag == DW_TAG_array_type && !type.size &&
		    (!entry.part_count ||
		     (part_of(translator, entry.first_part).flags & ENTRY_UNBOUNDED)))
			vec_push(&translator->doubts, {UNBOUNDED_ARRAY, 0, pending.type, 0});
		if ((entry.flags & ENTRY_REVERSED) && type.kind != KIND_ARRAY) {
			type.flags |= TYPE_REVERSED;
			translator->has_reversed = true;
		}
		type_store(graph_type(&translator->unit.graph, pending.type), &type);
		if (translator->keeps->call_facts)
			annotate_calls(translator, &entry, pending.type);
		if (translator_meets_tags(translator) &&
		    (type.kind == KIND_TYPEDEF || kind_is_record(type.kind)))
			annotate_type(translator, &entry, pending.type);
	}
}

/* ---- The unit ---- */

/* Tags come in no order that a processor could predict, so this does not branch on them. */
inline bool translator_keeps(const struct translator *translator, const struct entry *entry)
{
	const uint64_t records = 1ULL << DW_TAG_structure_type | 1ULL << DW_TAG_union_type;
	const uint64_t nameless = 1ULL << DW_TAG_enumeration_type |
				  (translator->keeps->all_types ? records : 0) |
				  (uint64_t)translator->is_our_own << DW_TAG_pointer_type;
	const uint64_t declared = 1ULL << DW_TAG_typedef, named = nameless | records | declared;
	const uint64_t tags = (entry->name ? named : nameless) &
			      (entry->flags & ENTRY_DECLARATION ? declared : UINT64_MAX);
	const bool is_root = entry->tag == DW_TAG_base_type
				     ? base_type_is_plain(translator, entry)
				     : entry->tag < 64 && (tags >> entry->tag & 1);

	return is_root & !(entry->flags & ENTRY_REVERSED);
}

static void list_roots(struct translator *translator, head_id end)
{
	const struct entry *heads = head_of(translator, 0);
	uint32_t count = translator->roots.count;

	vec_reserve(&translator->roots, (size_t)count + end);
	for (head_id id = 1; id < end; id++) {
		translator->roots.items[count] = id;
		count += translator_keeps(translator, &heads[id]);
	}
	translator->roots.count = count;
}

static void note_producer(struct translator *translator, const char *producer)
{
	const char *version = strstr(producer, "clang version ");

	translator->is_from_clang = strstr(producer, "clang");
	translator->is_our_own = strcmp(producer, DEBUG_FILE_MARK) == 0;
	translator->is_from_gcc = strncmp(producer, "GNU", 3) == 0;
	translator->clang_version =
		version ? (uint32_t)strtoul(version + strlen("clang version "), NULL, 10) : 0;
}

bool translate_unit(struct translator *translator, const struct unit_root *root, string_id name,
		    bool abridges, struct error *err)
{
	struct graph *graph = &translator->unit.graph;

	unit_reset(&translator->unit, name, UNIT_COMPILED);
	vec_extend(&graph->members, 1); /* the index of every array */
	map_clear(&translator->qualified_arrays);
	map_clear(&translator->own_typedefs);
	translator->unit.folder = root->folder;
	note_producer(translator, string_text(translator->strings, root->producer));
	translator->err = err;
	translator->abridges = abridges;
	translator->is_cxx = root->language == LANGUAGE_CXX;
	translator->has_failed = translator->has_reversed = translator->has_own_typedefs = false;
	translator->void_type = NO_TYPE;
	translator->doubts.count = translator->roots.count = 0;
	if (abridges ? !repeats_recognise(translator, root)
		     : !unit_reader_read(translator->reader, root, err))
		return false;
	translator->unit.described_types = translator->reader->type_count;
	list_roots(translator, root->is_c ? translator->reader->scope_end : 0);
	const bool has_types = translator->roots.count || translator->unit.repeats.count;

	EACH (id, &translator->roots) {
		translate_head(translator, *id);
		fill_pending(translator);
	}
	translate_symbols(translator, root, has_types);
	if (translator->keeps->all_types && root->is_c)
		translate_local_types(translator);
	fill_pending(translator);
	mend_layouts(translator);
	if (abridges)
		repeats_attach_shapes(translator);
	return !translator->has_failed;
}

void translator_free(struct translator *translator)
{
	unit_free(&translator->unit);
	vec_free(&translator->pending);
	vec_free(&translator->doubts);
	vec_free(&translator->roots);
	repeats_free(&translator->repeats);
	map_free(&translator->qualified_arrays);
	map_free(&translator->own_typedefs);
}
