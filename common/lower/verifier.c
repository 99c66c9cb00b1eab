/*
 * Mends what Linux's verifier would refuse in merged types. Whether a type has a size is known only
 * now, since another unit may have completed it:
 *
 *	struct value;
 *	int (*visit)(struct value);	if no unit defines it, this is written as `void *visit`
 *
 * Compilers give few such types, but another format's dictionary may hold anything. Each is a loss.
 */
#include <inttypes.h>

#include "common/format/btf.h"
#include "common/format/ctf.h"
#include "common/lower/lower.h"

struct mender {
	struct graph *graph;
	struct layout layout;
	const struct strings *strings;
	const struct losses *losses;
	/* For a record that has lost members: by it and a member's old index, 1 + the new one. */
	struct map new_indexes;
};

#define lose(mender, ...) losses_add((mender)->losses, LOSS_TYPE, NO_NAME, __VA_ARGS__)

static const char *text_of(const struct mender *mender, string_id name)
{
	return name ? string_text(mender->strings, name) : "(anonymous)";
}

static const struct type *bare_type(const struct mender *mender, type_id id)
{
	return graph_type(mender->graph, layout_base(&mender->layout, id));
}

/* An enum that is only declared is written with a size. */
static bool has_size(const struct mender *mender, type_id id)
{
	const struct type *type = bare_type(mender, id);

	return layout_is_complete(&mender->layout, layout_base(&mender->layout, id)) ||
	       (type->kind == KIND_FORWARD && type->encoding == KIND_ENUM);
}

static uint64_t size_of(const struct mender *mender, type_id id)
{
	return bare_type(mender, id)->kind == KIND_FORWARD
		       ? UNDEFINED_ENUM_SIZE
		       : layout_size(&mender->layout, layout_base(&mender->layout, id));
}

static void mend_array(const struct mender *mender, type_id id)
{
	struct type *array = graph_type(mender->graph, id);
	const struct type *element = bare_type(mender, array->ref);

	if (!has_size(mender, array->ref)) {
		lose(mender, "an array of %s%s, which has no size, is written as void",
		     type_keyword(element), text_of(mender, element->name));
		*array = (struct type){0};
		return;
	}
	const uint64_t size = size_of(mender, array->ref);

	if (array->size > UINT32_MAX / MAX(size, 1U)) {
		lose(mender,
		     "an array of %" PRIu64 " elements is too large, and is written as one of none",
		     array->size);
		array->size = 0;
	}
	mender->layout.measures[id].size = array->size * size;
}

/* NULL if the verifier takes it. */
static const char *find_member_fault(const struct mender *mender, const struct type *record,
				     const struct member *member)
{
	const struct type *own = graph_type(mender->graph, member->type);
	const struct type *bare = bare_type(mender, member->type);
	const bool has_width = own->kind == KIND_SLICE;
	const bool is_narrow = has_width || (own->flags & TYPE_BIT_FIELD);
	const uint64_t bits = is_narrow ? own->bits : bits_in(size_of(mender, member->type));
	const uint64_t widest = bare->kind == KIND_INTEGER	      ? bare->bits
				: type_name_space(bare) == SPACE_ENUM ? BTF_MAX_ENUM_BITS
								      : 0;
	const uint64_t last = graph_members(mender->graph, record)[record->count - 1].value;

	if (!has_size(mender, member->type))
		return "has no size";
	if (is_narrow &&
	    (!bits || bits > widest || member->value % 8 + bits > BTF_MAX_INTEGER_BITS ||
	     (has_width && last >> BTF_WIDTH_SHIFT)))
		return "is a bit-field that BTF cannot hold";
	if ((!is_narrow && member->value % 8) || (record->kind == KIND_UNION && member->value) ||
	    member->value > UINT32_MAX)
		return "is at an offset that BTF cannot give it";
	return member->value + bits > bits_in(record->size) ? "ends beyond the size" : NULL;
}

static void mend_record(struct mender *mender, type_id id)
{
	struct type *record = graph_type(mender->graph, id);
	struct member *members = graph_members(mender->graph, record);
	uint32_t kept = 0;

	if (record->size > UINT32_MAX) {
		lose(mender, "%s%s is of 4 GiB or more, so it is only declared",
		     type_keyword(record), text_of(mender, record->name));
		*record = (struct type){.kind = record->name ? KIND_FORWARD : KIND_UNKNOWN,
					.encoding = record->kind,
					.name = record->name};
		return;
	}
	for (uint32_t i = 0; i < record->count; i++) {
		const char *fault = kept < BTF_MAX_COUNT
					    ? find_member_fault(mender, record, &members[i])
					    : "is past the most members that BTF holds";

		if (fault)
			lose(mender, "%s of %s%s %s, so it is left out",
			     text_of(mender, members[i].name), type_keyword(record),
			     text_of(mender, record->name), fault);
		if (fault || kept < i)
			*map_at(&mender->new_indexes, map_pair(id, i)) =
				fault ? UINT32_MAX : kept + 1;
		if (!fault)
			members[kept++] = members[i];
	}
	record->count = kept;
}

static void mend_enum(const struct mender *mender, struct type *type)
{
	struct member *members = graph_members(mender->graph, type);
	uint32_t kept = 0;

	for (uint32_t i = 0; i < type->count; i++) {
		if (members[i].name && kept < BTF_MAX_COUNT)
			members[kept++] = members[i];
		else
			losses_add(mender->losses, LOSS_ENUMERATOR, NO_NAME,
				   "enum %s is cut to %" PRIu32 " enumerators, without %s",
				   text_of(mender, type->name), kept,
				   text_of(mender, members[i].name));
	}
	type->count = kept;
}

static void mend_function(const struct mender *mender, type_id id)
{
	struct type *function = graph_type(mender->graph, id);
	const struct type *result = bare_type(mender, function->ref);

	/* Void must be plain there, and not behind a typedef or a qualifier. */
	if (result->kind <= KIND_INTEGER && !result->size)
		function->ref = NO_TYPE;
	for (uint32_t edge = !function->ref; edge <= function->count; edge++) {
		const type_id part = *graph_edge(mender->graph, id, edge);

		if (has_size(mender, part) && edge < BTF_MAX_COUNT)
			continue;
		lose(mender, "a function type that %s %s%s, which %s, is written as void",
		     edge ? "takes" : "returns", type_keyword(bare_type(mender, part)),
		     text_of(mender, bare_type(mender, part)->name),
		     edge < BTF_MAX_COUNT ? "has no size" : "is past the most parameters");
		*function = (struct type){0};
	}
}

static void mend_decl_tag(const struct mender *mender, struct type *tag)
{
	const struct type *target = graph_type(mender->graph, tag->ref);
	struct member *text = graph_members(mender->graph, tag);
	const uint32_t moved =
		text->value < UINT32_MAX
			? map_get(&mender->new_indexes, map_pair(tag->ref, (uint32_t)text->value))
			: 0;

	text->value = moved ? moved - 1 : text->value;
	if ((kind_is_record(target->kind) || target->kind == KIND_TYPEDEF) &&
	    (text->value == TAG_ON_WHOLE || text->value < target->count))
		return;
	lose(mender, "the tag '%s' is on nothing that can have one, so it is left out",
	     text_of(mender, text->name));
	*tag = (struct type){0};
}

/* Type tags must come before any qualifier or typedef. */
static void mend_modifier(const struct mender *mender, struct type *modifier)
{
	for (const struct type *tag;
	     (tag = graph_type(mender->graph, modifier->ref))->kind == KIND_TYPE_TAG;
	     modifier->ref = tag->ref)
		lose(mender,
		     "the tag '%s' is behind a qualifier or a typedef, so it is left out there",
		     text_of(mender, graph_members(mender->graph, tag)->name));
}

static bool has_unordered_members(const struct graph *graph)
{
	EACH (type, &graph->types)
		for (uint32_t i = 1; type->kind == KIND_STRUCT && i < type->count; i++)
			if (graph_members(graph, type)[i].value <
			    graph_members(graph, type)[i - 1].value)
				return true;
	return false;
}

void lower_merged_btf(const struct lowering *lowering, struct graph *graph, type_id first,
		      const struct losses *losses)
{
	struct mender mender = {graph,
				{.graph = graph, .pointer_size = lowering->target.pointer_size},
				lowering->strings,
				losses,
				{0}};
	SCOPED index_list order = {0};

	if (has_unordered_members(graph))
		graph_sort_members(graph, 0);
	layout_measure_in_order(&mender.layout, &order);
	/* A type that loses its size comes before those that hold it. */
	EACH (id, &order) {
		const uint8_t kind = *id < first ? KIND_UNKNOWN : graph_type(graph, *id)->kind;

		if (kind == KIND_ARRAY)
			mend_array(&mender, *id);
		else if (kind_is_record(kind))
			mend_record(&mender, *id);
	}
	for (type_id id = first; id < graph->types.count; id++) {
		struct type *type = graph_type(graph, id);

		if (type->kind == KIND_FUNCTION)
			mend_function(&mender, id);
		else if (type->kind == KIND_ENUM)
			mend_enum(&mender, type);
		else if (type->kind == KIND_DECL_TAG && type->encoding == TAG_ON_TYPE)
			mend_decl_tag(&mender, type);
		else if (type->kind == KIND_TYPEDEF || kind_is_qualifier(type->kind))
			mend_modifier(&mender, type);
		else if (type->kind == KIND_FORWARD && !type->name && type->encoding != KIND_ENUM)
			*type = (struct type){0};
	}
	layout_free(&mender.layout);
	map_free(&mender.new_indexes);
}
