/*
 * A header can give a type its size and still have it passed in the wrong registers. On x86-64:
 *
 *	struct point { _Alignas(16) float x; float y, z; };	goes in two float registers
 *	struct point { float x, y, z; char __pad[4]; };		puts z in an integer register
 *
 * So a function that takes or returns by value anything that had to be padded or replaced is not
 * declared, and a pointer to one cannot be called.
 */
#include "common/base/text.h"
#include "common/lower/lower.h"
#include "inspect/header/plan.h"

/* As the converter writes _Float16 and the like. */
static bool stands_for_scalar(const struct plan *plan, const struct type *type)
{
	const struct type *array = types_get(plan->types, type->ref);
	const char *name = string_text(plan->types->strings, type->name);

	return type->kind == KIND_TYPEDEF && array->kind == KIND_ARRAY &&
	       types_size(plan->types, array->ref) == 1 &&
	       (name[0] == '_' || name_is_bit_int(name));
}

static bool record_is_altered(const struct plan *plan, type_id id, const bool *is_altered)
{
	const struct type *record = types_get(plan->types, id);
	uint64_t end = 0;

	for (uint32_t i = 0; i < record->count; i++) {
		const uint64_t before = end;
		const struct placement placement = plan_place(plan, record, i, &end);

		if (placement.form == FORM_BYTES || placement.form == FORM_LEFT_OUT ||
		    is_altered[placement.field.type] ||
		    plan_padding_start(plan, id, &placement.field, before) < placement.field.offset)
			return true;
	}
	return plan_pads_end(plan, id, end);
}

/* A vector is stored as an array, which C would pass as a pointer. */
static bool is_callable(const struct plan *plan, type_id id, const bool *is_altered)
{
	for (uint32_t edge = 0; edge < type_edge_count(types_get(plan->types, id)); edge++) {
		const type_id passed = *graph_edge(&plan->types->graph, id, edge);

		if (is_altered[passed] || types_resolve(plan->types, passed)->kind == KIND_ARRAY)
			return false;
	}
	return true;
}

void plan_calls(struct plan *plan)
{
	const struct types *types = plan->types;
	SCOPED bool *is_altered = NEW(bool, types->graph.types.count);

	is_altered[plan->unknown_parameter] = true;
	EACH (step, &plan->steps) {
		const type_id id = *step / NEED_COUNT;
		const struct type *type = types_get(types, id);

		if (*step % NEED_COUNT != NEED_COMPLETE)
			continue;
		if (kind_is_record(type->kind))
			is_altered[id] = record_is_altered(plan, id, is_altered);
		else if (kind_holds_by_value(type->kind))
			is_altered[id] = is_altered[type->ref] || stands_for_scalar(plan, type);
	}
	for (type_id id = 1; id < types->graph.types.count; id++) {
		if (types_get(types, id)->kind != KIND_FUNCTION ||
		    is_callable(plan, id, is_altered))
			continue;
		if (!plan->uncallable_name)
			plan->uncallable_name =
				text_intern(types->strings, "struct %s",
					    identifiers_invent(&plan->identifiers, SCOPE_TAGS,
							       "__cannot_be_called"));
		*types_get(types, id) =
			(struct type){.kind = KIND_FORWARD, .encoding = KIND_STRUCT};
		plan->names[id] = plan->uncallable_name;
	}
}
