/* The parts of a layout that can be worked out only when all of a unit's types are known. */
#include "convert/translator.h"

#include <inttypes.h>

/*
 * Clang describes a bit-field that fills its type as an ordinary member, and rounds its offset down
 * to a byte. In a packed struct it then overlaps the field before, whose end is where it belongs.
 */
static void mend_overlaps(struct translator *translator, struct type record)
{
	struct graph *graph = &translator->unit.graph;
	struct member *members = graph_members(graph, &record);
	uint64_t end = 0;

	for (struct member *member = members; member < members + record.count; member++) {
		const struct type held = *graph_type(graph, member->type);
		const bool is_slice = held.kind == KIND_SLICE;
		const uint64_t bits =
			is_slice ? held.bits
				 : 8 * graph_size_of(graph, member->type, translator->pointer_size);

		if (!is_slice && bits && bits <= 128 && end % 8 && member->value == end / 8 * 8) {
			member->value = end;
			member->type = graph_add(graph, slice_of(member->type, (uint16_t)bits));
			losses_add(
				translator->losses, LOSS_TYPE, translator->unit.name,
				"the DWARF misplaces %s in struct %s, so it is taken to follow the "
				"bit-field before it",
				translator_text(translator, member->name),
				translator_text(translator, record.name));
		}
		end = member->value + bits;
	}
}

/* Clang pads `_Atomic struct rgb` to four bytes, and then describes it as a bit-field. */
static void unslice_record(const struct graph *graph, const struct doubt *doubt)
{
	const uint8_t kind = graph_type(graph, graph_resolve(graph, doubt->type))->kind;
	struct member *member = &graph->members.items[doubt->member];

	if (kind == KIND_INTEGER || kind == KIND_ENUM)
		return;
	*graph_type(graph, member->type) = (struct type){0};
	member->type = doubt->type;
}

/* A vector of three takes the room of four. */
static void count_padding(const struct translator *translator, const struct doubt *doubt)
{
	const struct graph *graph = &translator->unit.graph;
	struct type *array = graph_type(graph, doubt->type);
	const uint64_t each = graph_size_of(graph, array->ref, translator->pointer_size);

	if (!each || doubt->size % each || doubt->size / each <= array->size)
		return;
	losses_add(translator->losses, LOSS_TYPE, translator->unit.name,
		   "a vector of %" PRIu64 " is written as an array of %" PRIu64
		   ", to keep its size",
		   array->size, doubt->size / each);
	array->size = doubt->size / each;
}

void mend_layouts(struct translator *translator)
{
	struct graph *graph = &translator->unit.graph;

	if (translator->has_failed)
		return;
	EACH (doubt, &translator->doubts) {
		if (doubt->kind == UNPLACED_MEMBER)
			graph->members.items[doubt->member].value +=
				8 * graph_size_of(graph, doubt->type, translator->pointer_size);
		else if (doubt->kind == WIDE_MEMBER)
			unslice_record(graph, doubt);
		else
			count_padding(translator, doubt);
	}
	for (type_id id = 1; translator->has_overlaps && id < graph->types.count; id++)
		if (graph_type(graph, id)->kind == KIND_STRUCT)
			mend_overlaps(translator, *graph_type(graph, id));
}
