#include "merge/state.h"

void view_open(struct view *view, const struct merger *merger, const struct unit_record *unit)
{
	vec_extend(&view->slots, merger->shape_count);
	view->unit = unit;
	view->stamp++;
	for (uint32_t position = 0; position < unit->held.count; position++) {
		const shape_id id = unit->held.items[position].shape;
		const struct shape_facts *facts = &merger->facts[id];
		const struct view_slot slot = {view->stamp, position};

		if (facts->is_tag)
			continue;
		view->slots.items[id] = slot;
		if (facts->tag)
			view->slots.items[facts->tag] = slot;
	}
}
