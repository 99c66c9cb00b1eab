#include "common/model/layout.h"

static bool size_follows_ref(uint8_t kind)
{
	return kind == KIND_ARRAY || (kind_is_alias(kind) && kind != KIND_SLICE);
}

static uint64_t size_given_ref(const struct type *type, uint64_t ref_size, uint8_t pointer_size)
{
	uint64_t size;

	if (type->kind == KIND_POINTER)
		return pointer_size;
	if (type->kind == KIND_ARRAY)
		return __builtin_mul_overflow(type->size, ref_size, &size) ? 0 : size;
	return size_follows_ref(type->kind) ? ref_size : type->size;
}

static uint8_t record_alignment(const struct layout *layout, const struct type *record)
{
	const struct member *members = graph_members(layout->graph, record);
	uint8_t most = 1;

	for (uint32_t i = 0; i < record->count; i++) {
		const uint8_t own = layout_of(layout, members[i].type)->alignment;

		if (!own)
			return 0;
		if (graph_find(layout->graph, members[i].type)->kind != KIND_SLICE &&
		    members[i].value / 8 % alignment_bytes(own))
			return 1;
		most = MAX(most, own);
	}
	return record->size % alignment_bytes(most) ? 1 : most;
}

/* All that the type holds has been measured. */
static void measure(const struct layout *layout, const struct type *type, type_id id,
		    struct measure *own)
{
	const bool follows_ref = kind_is_alias(type->kind) || type->kind == KIND_ARRAY;
	const struct measure *target = layout_of(layout, follows_ref ? type->ref : NO_TYPE);
	const uint64_t size = size_given_ref(type, target->size, layout->pointer_size);
	uint8_t natural = target->natural_alignment, stated = target->stated_alignment;
	uint8_t likely = target->alignment;

	if (kind_is_record(type->kind)) {
		for (uint32_t i = 0; i < type->count; i++) {
			const struct measure *held =
				layout_of(layout, graph_members(layout->graph, type)[i].type);

			natural = MAX(natural, held->natural_alignment);
			stated = MAX(stated, held->stated_alignment);
		}
		likely = record_alignment(layout, type);
	} else if (!follows_ref || (type->flags & TYPE_VECTOR)) {
		natural = alignment_code(size >> type_is_complex(type));
		stated = 0;
		likely = layout->is_i386 && !follows_ref && natural == alignment_code(8)
				 ? natural - 1
				 : natural;
	}
	/* Only on a typedef can an attribute also lower it. */
	if (type->alignment > likely || (type->alignment && type->kind == KIND_TYPEDEF))
		likely = type->alignment;
	if (kind_is_alias(type->kind))
		id = (type->kind == KIND_SLICE ? layout_base : layout_resolve)(layout, type->ref);
	*own = (struct measure){size, id, natural, MAX(stated, (uint8_t)type->alignment), likely};
}

type_id layout_measure(struct layout *layout)
{
	SCOPED index_list order = {0};

	return layout_measure_in_order(layout, &order);
}

type_id layout_measure_in_order(struct layout *layout, index_list *order)
{
	const struct graph *graph = layout->graph;
	const type_id cycle = graph_order(graph, EDGES_BY_VALUE, order);

	layout_free(layout);
	layout->measures = NEW(struct measure, graph->types.count);
	EACH (index, order)
		measure(layout, graph_type(graph, *index),
			graph->parent ? *index | CHILD_TYPE : *index, &layout->measures[*index]);
	return cycle;
}

void layout_free(struct layout *layout)
{
	free(layout->measures);
	layout->measures = NULL;
}

bool layout_is_complete(const struct layout *layout, type_id id)
{
	const struct type *type = graph_find(layout->graph, layout_resolve(layout, id));

	if (kind_is_base(type->kind))
		return type->size;
	return type->kind == KIND_POINTER || type->kind == KIND_ARRAY || kind_has_tag(type->kind);
}

/* ---- Fields and gaps ---- */

static uint64_t room_of(const struct type *record, const struct member *member, bool is_last,
			uint64_t offset)
{
	uint64_t end = bits_in(record->size);

	if (record->kind == KIND_STRUCT && !is_last && member[1].value > offset)
		end = MIN(end, member[1].value);
	return end > offset ? end - offset : 0;
}

struct field layout_field(const struct layout *layout, const struct type *record, uint32_t index)
{
	const struct member *member = &graph_find_members(layout->graph, record)[index];
	const struct type *type = graph_find(layout->graph, layout_resolve(layout, member->type));
	const bool is_narrow = type->kind == KIND_INTEGER && type->bits &&
			       !(type->flags & TYPE_BIT_PRECISE) &&
			       ((type->flags & TYPE_BIT_FIELD) || type->bits < bits_in(type->size));
	struct field field = {.name = member->name,
			      .type = type->kind == KIND_SLICE ? type->ref : member->type,
			      .offset = MIN(member->value, bits_in(UINT64_MAX)),
			      .bits = bits_in(layout_size(layout, member->type)),
			      .is_bit_field = type->kind == KIND_SLICE || is_narrow};

	if (field.is_bit_field) {
		field.offset += type->bit_offset;
		field.bits = type->bits;
	}
	field.room = room_of(record, member, index + 1 == record->count, field.offset);
	/* FreeBSD's tools lose the width of an enum bit-field, and GNU ld the size of an enum. */
	if (type->kind == KIND_ENUM && field.room &&
	    (field.offset % 8 || field.bits > field.room)) {
		field.bits = MIN(field.bits, field.room);
		field.is_bit_field = field.is_guess = true;
	}
	return field;
}

struct gap layout_next_gap(const struct layout *layout, const struct type *record, uint32_t index,
			   struct gap_totals *so_far)
{
	const bool is_end = index == record->count;
	const struct field field = is_end ? (struct field){.offset = bits_in(record->size)}
					  : layout_field(layout, record, index);
	const uint64_t word = field.is_bit_field ? bits_in(layout_size(layout, field.type)) / 8 : 0;
	const uint64_t start = word ? field.offset / 8 / word * word : field.offset / 8;
	/* A member of unknown size is taken to fill its room. */
	const uint64_t bits = field.is_bit_field || layout_is_complete(layout, field.type)
				      ? field.bits
				      : field.room;
	struct gap gap = {.bytes = start - MIN(start, so_far->used_bytes)};

	gap.spare_bits = field.offset - MIN(field.offset, so_far->used_bits) - 8 * gap.bytes;
	if (is_end) {
		so_far->padding = gap.bytes;
		return gap;
	}
	so_far->holes += gap.bytes > 0;
	so_far->hole_bytes += gap.bytes;
	so_far->used_bits = MAX(so_far->used_bits, field.offset + bits);
	/* A plain member that starts inside a bit-field's word ends that word early. */
	if (!field.is_bit_field)
		so_far->used_bytes = record->kind == KIND_STRUCT ? 0 : so_far->used_bytes;
	so_far->used_bytes =
		MAX(MAX(so_far->used_bytes, start + word), (so_far->used_bits + 7) / 8);
	return gap;
}

struct gap_totals layout_gaps(const struct layout *layout, const struct type *record)
{
	struct gap_totals gaps = {0};

	for (uint32_t index = 0; index <= record->count; index++)
		layout_next_gap(layout, record, index, &gaps);
	return gaps;
}

/* ---- Gauges ---- */

/* Whether the measures answer for `id`, which a walk has reached in that many steps. */
static bool is_measured(struct gauge *gauge, type_id id, uint32_t steps)
{
	enum { SHORT_WALK = 32 };

	if (id >= gauge->count && steps >= SHORT_WALK) {
		gauge->count = gauge->graph->types.count;
		gauge->measured.graph = gauge->graph;
		gauge->measured.pointer_size = gauge->pointer_size;
		layout_measure(&gauge->measured);
	}
	return id < gauge->count;
}

uint64_t gauge_size(struct gauge *gauge, type_id id)
{
	uint64_t size = 1;

	for (uint32_t steps = 0;; steps++) {
		const struct type *type = graph_type(gauge->graph, id);
		const bool is_known = is_measured(gauge, id, steps);
		const uint64_t factor = is_known ? layout_size(&gauge->measured, id)
						 : size_given_ref(type, 1, gauge->pointer_size);

		if (__builtin_mul_overflow(size, factor, &size))
			return 0;
		if (is_known || !size_follows_ref(type->kind))
			return size;
		id = type->ref;
	}
}

type_id gauge_resolve(struct gauge *gauge, type_id id)
{
	for (uint32_t steps = 0; kind_is_alias(graph_type(gauge->graph, id)->kind); steps++) {
		if (is_measured(gauge, id, steps))
			return layout_base(&gauge->measured, id);
		id = graph_type(gauge->graph, id)->ref;
	}
	return id;
}

void gauge_free(struct gauge *gauge)
{
	layout_free(&gauge->measured);
	gauge->count = 0;
}
