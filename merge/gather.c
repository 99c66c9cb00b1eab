/* Puts the workers' units in an order that depends on their content alone, and groups them. */
#include "common/base/hash.h"
#include "merge/state.h"

enum { SHAPES_PER_TASK = 4096 };

static void describe_shapes(void *context, uint32_t task, uint32_t worker)
{
	const struct merger *merger = context;
	const uint32_t end = MIN((task + 1) * SHAPES_PER_TASK, merger->shape_count);

	(void)worker;
	for (shape_id id = task * SHAPES_PER_TASK; id < end; id++) {
		const struct shape *shape = merger_shape(merger, id);
		struct shape_facts *facts = &merger->facts[id];
		/* No type has both a visibility and a flag with one of these bits. */
		const uint32_t visibility =
			shape->type.visibility == SHADOWING ? 8 : shape->type.visibility;

		facts->digest =
			hash_own_fields(merger->request.strings, &shape->type, shape->members);
		facts->hash = hash_add(facts->digest,
				       map_pair(shape->variant, visibility | shape->type.flags));
		facts->tag = shape->tag;
		facts->is_tag = shape_is_tag(shape);
		facts->is_definition = shape_is_definition(shape);
		facts->is_undescribed = facts->is_tag && strcmp(string_text(merger->request.strings,
									    shape->type.name),
								UNDESCRIBED_TAG) == 0;
	}
}

static void hash_shapes(struct merger *merger)
{
	struct shape_facts *facts = merger->facts;

	parallel_each(merger->request.team, merger->shape_count / SHAPES_PER_TASK + 1,
		      describe_shapes, merger);
	for (shape_id id = 1; id < merger->shape_count; id++) {
		const struct shape *shape = merger_shape(merger, id);

		merger->member_count += shape->type.count;
		facts[id].is_undescribed |= facts[shape->type.ref].is_undescribed;
		for (uint32_t edge = 0; edge < type_edge_count(&shape->type); edge++) {
			const struct shape_facts *referenced = &facts[shape_edge(shape, edge)];

			facts[id].hash = hash_add(facts[id].hash, referenced->hash);
			facts[id].digest = hash_add(facts[id].digest, referenced->digest);
		}
	}
}

/* Only units of one name need their content to order them. */
static void hash_unit(void *context, uint32_t index, uint32_t worker)
{
	const struct merger *merger = context;
	const struct strings *strings = merger->request.strings;
	struct unit_record *unit = &merger->units.items[index];
	uint64_t hash = unit->role;

	(void)worker;
	if ((index == 0 || unit[-1].name != unit->name) &&
	    (index + 1 == merger->units.count || unit[1].name != unit->name))
		return;
	/* An abridged unit has lost the order of its types, and lacks most that have no name. */
	EACH (held, &unit->held) {
		const struct shape_facts *facts = &merger->facts[held->shape];

		if (!facts->is_tag && (facts->is_definition || held->is_loose))
			hash += facts->hash;
	}
	EACH (symbol, &unit->symbols) {
		hash = hash_add(hash + symbol->linkage, string_hash(strings, symbol->name));
		hash = hash_add(hash + symbol->size, string_hash(strings, symbol->file));
		hash = hash_add(hash + symbol->address, merger->facts[symbol->type].hash);
	}
	unit->content_hash = hash;
}

static int compare_units(const void *left, const void *right)
{
	const struct unit_record *a = left, *b = right;
	int order = ORDER(b->role == UNIT_BASE, a->role == UNIT_BASE);

	for (size_t i = 0; !order && i < COUNT_OF(a->sort_names); i++)
		order = strcmp(a->sort_names[i], b->sort_names[i]);
	if (!order)
		order = ORDER(a->image, b->image);
	return order ? order : ORDER(a->content_hash, b->content_hash);
}

static group_id add_group(struct merger *merger, string_id name, bool is_required)
{
	vec_push(&merger->groups, {name, is_required});
	return merger->groups.count - 1;
}

static group_id named_group(struct merger *merger, string_id name)
{
	group_id *group = map_at(&merger->named_groups, name);

	if (!*group)
		*group = add_group(merger, name, merger->request.settings->kernel);
	return *group;
}

static void form_groups(struct merger *merger)
{
	const struct merge_request *request = &merger->request;

	add_group(merger, NO_NAME, true);
	if (request->settings->base_use == BASE_PARENT)
		add_group(merger, NO_NAME, true);
	EACH (unit, &merger->units) {
		if (merger_has_one_output(merger))
			unit->group =
				unit->role == UNIT_BASE ? PARENT_GROUP : merger->groups.count - 1;
		else if (unit->child)
			unit->group = named_group(merger, unit->child);
		else
			unit->group = add_group(merger, unit->shipped_name, false);
	}
	/* The rest have no units. They go by name, as images come in the order that is fastest. */
	SCOPED index_list names = {0};

	for (uint32_t i = 0; i < request->image_count; i++) {
		if (request->images[i].child)
			vec_push(&names, request->images[i].child);
		EACH (range, &request->images[i].builtins)
			vec_push(&names, range->module);
	}
	strings_sort(request->strings, names.items, names.count);
	EACH (name, &names)
		named_group(merger, *name);
}

void gather_units(struct merger *merger, struct merge_summary *summary)
{
	const struct merge_request *request = &merger->request;

	for (uint32_t i = 0; i < request->team.size; i++) {
		struct merge_worker *worker = &merger->workers[i];

		EACH (record, &worker->units)
			vec_push(&merger->units, *record);
		worker->units.count = 0;
		shaper_free(&worker->shaper);
	}
	complete_typedefs(merger);
	name_units(merger);
	merger->shape_count = intern_count(&merger->shapes);
	merger->facts = NEW(struct shape_facts, merger->shape_count);
	hash_shapes(merger);

	EACH (unit, &merger->units) {
		unit->child = child_of_unit(&request->images[unit->image], unit);
		if (!unit->child && request->chooser.child_of)
			unit->child =
				request->chooser.child_of(request->chooser.context, unit->name);
		unit->sort_names[0] = string_text(request->strings, unit->child);
		unit->sort_names[1] = string_text(request->strings, unit->shipped_name);
		unit->sort_names[2] = string_text(request->strings, unit->name);
		summary->types_in += unit->type_count;
		summary->repeats += unit->repeat_count;
		summary->units += unit->role != UNIT_BASE;
	}
	vec_sort(&merger->units, compare_units);
	parallel_each(request->team, merger->units.count, hash_unit, merger);
	vec_sort(&merger->units, compare_units);
	form_groups(merger);
}
