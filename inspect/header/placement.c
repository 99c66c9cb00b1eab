/* Decides how each member is declared, and which structs need packing. */
#include "inspect/header/plan.h"

static bool can_hold_bits(const struct type *type, uint64_t bits)
{
	if (type->kind == KIND_INTEGER && (type->encoding & INTEGER_BOOL))
		return type->size && bits == 1;
	return (type->kind == KIND_INTEGER || type->kind == KIND_ENUM) &&
	       bits <= bits_in(type->size);
}

static enum member_form bit_field_form(const struct plan *plan, struct field *field)
{
	const uint64_t widest = types_get(plan->types, plan->widest_type)->bits;

	if (!field->name || !field->bits || field->bits > MIN(field->room, widest))
		return FORM_LEFT_OUT;
	if (!can_hold_bits(types_resolve(plan->types, field->type), field->bits))
		field->type = field->bits > 64 ? plan->widest_type : plan->wide_type;
	return FORM_BIT_FIELD;
}

static enum member_form plain_form(const struct plan *plan, struct field *field)
{
	if (field->offset % 8)
		return FORM_LEFT_OUT;
	if (layout_is_complete(&plan->types->layout, field->type) && field->bits <= field->room)
		return FORM_PLAIN;
	field->type = plan->byte_type;
	field->bits = field->room / 8 * 8;
	return FORM_BYTES;
}

struct placement plan_place(const struct plan *plan, const struct type *record, uint32_t index,
			    uint64_t *end)
{
	struct placement placement = {types_field(plan->types, record, index), FORM_LEFT_OUT};
	struct field *field = &placement.field;

	if (record->kind == KIND_UNION
		    ? field->offset > 0
		    : field->offset < *end || field->offset > bits_in(record->size))
		return placement;
	placement.form = (field->is_bit_field ? bit_field_form : plain_form)(plan, field);
	if (placement.form != FORM_LEFT_OUT)
		*end = MAX(*end, field->offset + field->bits);
	return placement;
}

uint64_t plan_padding_start(const struct plan *plan, type_id record, const struct field *field,
			    uint64_t end)
{
	const uint32_t least =
		plan->alignments[record].is_packed ? 1 : plan->alignments[field->type].least;

	if (field->is_bit_field)
		return end;
	return align_up(end, bits_in(least)) < field->offset ? align_up(end, 8) : field->offset;
}

bool plan_pads_end(const struct plan *plan, type_id record, uint64_t end)
{
	return align_up(end, bits_in(plan->alignments[record].least)) <
	       bits_in(types_get(plan->types, record)->size);
}

static struct alignment align_scalar(const struct types *types, type_id id)
{
	const struct type *type = types_get(types, id);
	const uint64_t size = types_size(types, id) / (type_is_complex(type) ? 2 : 1);
	const uint8_t most = size ? (uint8_t)MIN(size & -size, 16U) : 1;

	return (struct alignment){.least = MIN(most, types->pointer_size), .most = most};
}

/* A compiler would move a bit-field that crosses a unit of its type. */
static bool is_natural(const struct plan *plan, const struct placement *placement)
{
	const struct field *field = &placement->field;
	const uint64_t unit = bits_in(plan->alignments[field->type].most);

	if (placement->form == FORM_BIT_FIELD)
		return field->offset % unit + field->bits <= unit;
	return field->offset % unit == 0;
}

static struct alignment align_record(const struct plan *plan, const struct type *record)
{
	const struct alignment packed = {1, 1, true};
	struct alignment whole = {1, 1, false};
	uint64_t end = 0;

	for (uint32_t i = 0; i < record->count; i++) {
		const struct placement placement = plan_place(plan, record, i, &end);
		const struct alignment *part = &plan->alignments[placement.field.type];

		if (placement.form == FORM_LEFT_OUT)
			continue;
		if (!is_natural(plan, &placement))
			return packed;
		whole.least = MAX(whole.least, part->least);
		whole.most = MAX(whole.most, part->most);
	}
	return record->size % whole.most ? packed : whole;
}

uint32_t plan_stated_alignment(const struct plan *plan, type_id id)
{
	enum { MOST = 1 << 28 }; /* that GCC takes */
	const struct type *type = types_get(plan->types, id);
	const uint64_t bytes = alignment_bytes(type->alignment);

	/* On a struct, the attribute would round the size up. */
	return type->alignment && bytes <= MOST && type->size % bytes == 0 ? (uint32_t)bytes : 0;
}

void plan_align(struct plan *plan)
{
	const struct types *types = plan->types;

	plan->alignments = NEW(struct alignment, types->graph.types.count);
	/* Scalars first: a member may be given one that its record does not refer to. */
	for (type_id id = 0; id < types->graph.types.count; id++)
		plan->alignments[id] = align_scalar(types, id);
	EACH (step, &plan->steps) {
		const type_id id = *step / NEED_COUNT;
		const struct type *type = types_get(types, id);

		if (*step % NEED_COUNT != NEED_COMPLETE)
			continue;
		if (kind_is_record(type->kind))
			plan->alignments[id] = align_record(plan, type);
		else if (type->ref && kind_holds_by_value(type->kind))
			plan->alignments[id] = plan->alignments[type->ref];
		const uint32_t stated = plan_stated_alignment(plan, id);
		struct alignment *own = &plan->alignments[id];

		/* Only a typedef's attribute can lower an alignment. */
		if (stated && type->kind == KIND_TYPEDEF)
			own->least = own->most = 0;
		own->least = MAX(own->least, stated);
		own->most = MAX(own->most, stated);
	}
}
