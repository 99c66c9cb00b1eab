/*
 * Structs with GCC's scalar_storage_order. No format can say that a number's bytes are reversed,
 * and read as a number it would have the wrong value, so plain bytes stand in for it.
 */
#include "convert/translate/translator.h"

enum { MAX_DIMENSIONS = 16 };

/* The scalar that a member is, or is made of. */
static const struct type *scalar_of(struct translator *translator, type_id id)
{
	const struct graph *graph = &translator->unit.graph;
	const struct type *type = graph_type(graph, gauge_resolve(&translator->gauge, id));

	for (int i = 0; i < MAX_DIMENSIONS && type->kind == KIND_ARRAY; i++)
		type = graph_type(graph, gauge_resolve(&translator->gauge, type->ref));
	return type;
}

static void report_member(const struct translator *translator, const struct type *record,
			  const struct member *member, const char *fate)
{
	losses_add(translator->losses, LOSS_TYPE, translator->unit.name,
		   "%s of %s%s is in the reverse byte order, so it is %s",
		   translator_text(translator, member->name), type_keyword(record),
		   translator_text(translator, record->name), fate);
}

/* Its bits are counted from the other end. Returns false if they span bytes, and so lie apart. */
static bool mirror_bit_field(struct translator *translator, struct member *member)
{
	struct graph *graph = &translator->unit.graph;
	const uint16_t bits = graph_type(graph, member->type)->bits;
	struct type base = *scalar_of(translator, member->type);

	if (member->value % 8 + bits > 8)
		return false;
	member->value = member->value / 8 * 8 + 8 - member->value % 8 - bits;
	if (base.flags & TYPE_REVERSED) {
		base.flags &= (uint8_t)~TYPE_REVERSED;
		member->type = graph_add(graph, slice_of(graph_add(graph, base), bits));
	}
	return true;
}

static int compare_offsets(const void *a, const void *b)
{
	return ORDER(((const struct member *)a)->value, ((const struct member *)b)->value);
}

/* Before GCC 14 an enum is not marked, so one member that is speaks for all. */
static void mend_record(struct translator *translator, type_id id)
{
	struct graph *graph = &translator->unit.graph;
	const struct type record = *graph_type(graph, id);
	struct member *members = graph_members(graph, &record);
	uint32_t kept = 0, run = 0; /* where the latest run of bit-fields began */
	bool is_reversed = false;

	for (uint32_t i = 0; i < record.count; i++)
		is_reversed |= (scalar_of(translator, members[i].type)->flags & TYPE_REVERSED) != 0;
	for (uint32_t i = 0; is_reversed && i < record.count; i++) {
		struct member member = members[i];
		const struct type scalar = *scalar_of(translator, member.type);
		const bool is_bit_field = graph_type(graph, member.type)->kind == KIND_SLICE;

		if (is_bit_field && !mirror_bit_field(translator, &member)) {
			report_member(translator, &record, &member, "left out");
			continue;
		}
		if (!is_bit_field && scalar.size > 1 &&
		    (scalar.kind == KIND_ENUM || (scalar.flags & TYPE_REVERSED))) {
			const uint64_t size = gauge_size(&translator->gauge, member.type);

			report_member(translator, &record, &member, "written as plain bytes");
			member.type = graph_add(graph, array_of_bytes(translator, size));
		}
		if (!is_bit_field || !kept || members[kept - 1].value / 8 != member.value / 8)
			run = kept;
		members[kept++] = member;
		if (record.kind == KIND_STRUCT && kept - run <= 8)
			sort(members + run, kept - run, sizeof member, compare_offsets);
	}
	if (is_reversed)
		graph_type(graph, id)->count = kept;
}

void mend_byte_order(struct translator *translator)
{
	struct graph *graph = &translator->unit.graph;
	const uint32_t count = graph->types.count;

	for (type_id id = 1; id < count; id++)
		if (kind_is_record(graph_type(graph, id)->kind))
			mend_record(translator, id);
	EACH (symbol, &translator->unit.symbols) {
		const struct type *scalar = scalar_of(translator, symbol->type);

		if ((scalar->flags & TYPE_REVERSED) && scalar->size > 1)
			losses_add(translator->losses, LOSS_TYPE, translator->unit.name,
				   "'%s' is in the reverse byte order, so it is written as plain "
				   "bytes",
				   translator_text(translator, symbol->name));
	}
	/* Each of these was replaced or left out, and a slice of bytes would be an error. */
	for (type_id id = 1; id < count; id++) {
		struct type *type = graph_type(graph, id);

		if (type->kind == KIND_SLICE &&
		    (scalar_of(translator, type->ref)->flags & TYPE_REVERSED))
			*type = (struct type){0};
	}
	for (type_id id = 1; id < count; id++) {
		struct type type = *graph_type(graph, id);

		if (!(type.flags & TYPE_REVERSED))
			continue;
		type.flags &= (uint8_t)~TYPE_REVERSED;
		if (type.size > 1)
			type = array_of_bytes(translator, type.size);
		*graph_type(graph, id) = type;
	}
}
