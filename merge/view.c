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

void view_complete(struct view *view, const struct merger *merger, struct unit_record *unit,
		   bool wants_all)
{
	for (uint32_t position = 0; unit->repeat_count && position < unit->held.count; position++) {
		const shape_id id = unit->held.items[position].shape;

		if (!wants_all && !merger->facts[id].leads_to_rival)
			continue;
		const struct shape *shape = merger_shape(merger, id);

		for (uint32_t edge = 0; edge < type_edge_count(&shape->type); edge++) {
			const shape_id cited = shape_edge(shape, edge);

			if (!cited || view_find(view, cited) || merger->facts[cited].is_tag ||
			    !(wants_all || merger->facts[cited].leads_to_rival))
				continue;
			view->slots.items[cited] =
				(struct view_slot){view->stamp, unit->held.count};
			vec_push(&unit->held, {.shape = cited & MAX_SHAPE});
		}
	}
}
