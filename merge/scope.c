/*
 * A *scope* says what each tag means in one unit: which of the unit's shapes defines it, if any.
 */
#include "merge/state.h"

void scope_open(struct scope *scope, const struct merger *merger, const struct unit_record *unit)
{
	vec_extend(&scope->slots, merger->shape_count);
	scope->unit = unit;
	scope->stamp++;
	for (uint32_t position = 0; position < unit->held.count; position++) {
		const shape_id id = unit->held.items[position].shape;
		const struct shape_facts *facts = &merger->facts[id];
		const struct scope_slot slot = {scope->stamp, position};

		if (facts->is_tag)
			continue;
		scope->slots.items[id] = slot;
		if (facts->tag)
			scope->slots.items[facts->tag] = slot;
	}
}

void scope_complete(struct scope *scope, const struct merger *merger, struct unit_record *unit,
		    bool wants_all)
{
	for (uint32_t position = 0; unit->repeat_count && position < unit->held.count; position++) {
		const shape_id id = unit->held.items[position].shape;

		if (!wants_all && !merger->facts[id].leads_to_conflict)
			continue;
		const struct shape *shape = merger_shape(merger, id);

		for (uint32_t edge = 0; edge < type_edge_count(&shape->type); edge++) {
			const shape_id referenced = shape_edge(shape, edge);

			if (!referenced || scope_find(scope, referenced) ||
			    merger->facts[referenced].is_tag ||
			    !(wants_all || merger->facts[referenced].leads_to_conflict))
				continue;
			scope->slots.items[referenced] =
				(struct scope_slot){scope->stamp, unit->held.count};
			vec_push(&unit->held, {.shape = referenced & MAX_SHAPE});
		}
	}
}
