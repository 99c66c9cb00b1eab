/* The parts of a layout that can be worked out only when all of a unit's types are known. */
#include "convert/translate/translator.h"

#include <inttypes.h>

/*
 * Clang describes a bit-field that fills its type as an ordinary member, and rounds its offset down
 * to a byte. In a packed struct it then overlaps the field before, whose end is where it belongs.
 */
static void mend_overlaps(struct translator *translator, type_id id)
{
	struct graph *graph = &translator->unit.graph;
	const struct type record = *graph_type(graph, id);
	struct member *members = graph_members(graph, &record);
	uint64_t end = 0;

	vec_push(&translator->unit.uncacheable, id);
	for (struct member *member = members; member < members + record.count; member++) {
		const struct type held = *graph_type(graph, member->type);
		const bool is_slice = held.kind == KIND_SLICE;
		const uint64_t bits =
			is_slice ? held.bits : 8 * gauge_size(&translator->gauge, member->type);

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
static void unslice_record(struct translator *translator, const struct doubt *doubt)
{
	const struct graph *graph = &translator->unit.graph;
	const uint8_t kind =
		graph_type(graph, gauge_resolve(&translator->gauge, doubt->type))->kind;
	struct member *member = &graph->members.items[doubt->member];

	if (kind == KIND_INTEGER || kind == KIND_ENUM)
		return;
	*graph_type(graph, member->type) = (struct type){0};
	member->type = doubt->type;
}

/* A vector of three takes the room of four. */
static void count_padding(struct translator *translator, const struct doubt *doubt)
{
	const struct graph *graph = &translator->unit.graph;
	struct type *array = graph_type(graph, doubt->type);
	const uint64_t each = gauge_size(&translator->gauge, array->ref);

	if (!each || doubt->size % each || doubt->size / each <= array->size)
		return;
	losses_add(translator->losses, LOSS_TYPE, translator->unit.name,
		   "a vector of %" PRIu64 " is written as an array of %" PRIu64
		   ", to keep its size",
		   array->size, doubt->size / each);
	array->size = doubt->size / each;
}

/* For `T a[]; ... T a[] = {...};` GCC keeps the incomplete type, but the symbol has the size. */
static void complete_arrays(struct translator *translator, const struct map *unbounded)
{
	struct graph *graph = &translator->unit.graph;

	EACH (symbol, &translator->unit.symbols) {
		if (symbol->kind != SYMBOL_DATA || symbol->linkage == LINKAGE_DECLARED)
			continue;
		const type_id id = gauge_resolve(&translator->gauge, symbol->type);

		if (!map_get(unbounded, id))
			continue;
		const type_id element = graph_type(graph, id)->ref;
		const uint64_t each = gauge_size(&translator->gauge, element);
		const uint64_t size =
			symbol_names_size_of(translator->symbols, symbol->name,
					     symbol->place == PLACE_STATIC ? symbol->address : 0);

		if (each && size && size % each == 0)
			symbol->type = graph_add(graph, array_of(element, size / each));
	}
}

void mend_layouts(struct translator *translator)
{
	struct graph *graph = &translator->unit.graph;
	SCOPED struct map unbounded = {0};

	if (translator->has_failed)
		return;
	translator->gauge =
		(struct gauge){.graph = graph, .pointer_size = translator->pointer_size};
	EACH (doubt, &translator->doubts) {
		if (doubt->kind == UNPLACED_MEMBER)
			graph->members.items[doubt->member].value +=
				8 * gauge_size(&translator->gauge, doubt->type);
		else if (doubt->kind == WIDE_MEMBER)
			unslice_record(translator, doubt);
		else if (doubt->kind == SIZED_ARRAY)
			count_padding(translator, doubt);
		else if (doubt->kind == UNBOUNDED_ARRAY)
			*map_at(&unbounded, doubt->type) = true;
	}
	EACH (doubt, &translator->doubts)
		if (doubt->kind == OVERLAP)
			mend_overlaps(translator, doubt->type);
	if (translator->type_unit_tags)
		report_ambiguous_tags(translator);
	if (unbounded.count)
		complete_arrays(translator, &unbounded);
	if (translator->has_reversed)
		mend_byte_order(translator);
	gauge_free(&translator->gauge);
}
