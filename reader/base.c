/*
 * A module shares few of its kernel's types, so the merger gets only those of the base that could
 * matter to it. The module is converted first, which interns every name that it has. Then, for a
 * module with just `struct file *f;`, the selection is:
 *
 *	struct file, and any other type of that name	its name is interned
 *	struct file *, const struct file, ...		unnamed, and built only from selected types
 *	struct inode *, ...				a selected type refers to it
 *	struct inode, as a stub without members		the same; the output can only refer to it
 *
 * An unnamed type also needs its members' names to be interned, and an enum is selected if any of
 * its enumerators' is. Whatever is left cannot equal a type of the module, or take a name from one.
 */
#include "reader/import.h"

#include "common/model/walk.h"
#include "reader/normalise.h"

enum mark { LEFT_OUT, WHOLE, AS_STUB };

struct selection {
	const struct graph *graph;
	const struct strings *strings;
	type_id limit;
	uint32_t *marks; /* by type: an `enum mark`, and in the end its id in the unit */
};

static bool is_interned(const struct selection *selection, string_id name)
{
	return !name || string_known(selection->strings, name);
}

/* The walk asks only about unnamed types, so it stops at the others. */
static inline uint32_t follow_unnamed(const void *context, uint32_t id, uint32_t edge)
{
	const struct type *type = graph_type(context, id);

	return type->name || edge >= type_edge_count(type) ? WALK_END
							   : *graph_edge(context, id, edge);
}

/* The types that an unnamed one is built from have been judged. */
static bool module_may_have(const struct selection *selection, type_id id)
{
	const struct type *type = graph_type(selection->graph, id);
	const struct member *members = graph_members(selection->graph, type);

	for (uint32_t i = 0; type->kind == KIND_ENUM && i < type->count; i++)
		if (is_interned(selection, members[i].name))
			return true;
	if (type->name)
		return is_interned(selection, type->name);
	if (type->kind == KIND_UNKNOWN || type->kind == KIND_ENUM)
		return type->size && !type->count;
	for (uint32_t edge = 0; edge < type_edge_count(type); edge++)
		if (!selection->marks[*graph_edge(selection->graph, id, edge)])
			return false;
	/* Lowering may drop a tag, so its text does not count. */
	for (uint32_t i = 0; !kind_is_annotation(type->kind) && i < type->count; i++)
		if (!is_interned(selection, members[i].name))
			return false;
	return true;
}

static void mark_types(const struct selection *selection)
{
	const struct graph *graph = selection->graph;
	SCOPED index_list pending = {0};
	/* Unnamed types that form a cycle cannot be judged in order. C has none. */
	const bool takes_all = walk_order(graph->types.count, follow_unnamed, graph, &pending);
	uint32_t count = 0;

	selection->marks[NO_TYPE] = true;
	EACH (id, &pending)
		if ((selection->marks[*id] = takes_all || module_may_have(selection, *id)))
			pending.items[count++] = *id;
	for (pending.count = count; pending.count;) {
		const type_id id = vec_pop(&pending);

		for (uint32_t edge = 0; edge < type_edge_count(graph_type(graph, id)); edge++) {
			const type_id next = *graph_edge(graph, id, edge);
			const struct type *type = graph_type(graph, next);

			if (selection->marks[next])
				continue;
			selection->marks[next] =
				type->name && kind_is_record(type->kind) && next <= selection->limit
					? AS_STUB
					: WHOLE;
			if (selection->marks[next] == WHOLE)
				vec_push(&pending, next);
		}
	}
}

/*
 * Its id goes in fields that a record has no use for, so that no two stubs are taken for one type.
 */
static type_id add_stub(struct graph *graph, const struct type *record, type_id id,
			const struct strings *strings)
{
	return graph_add(graph, (struct type){.kind = record->kind,
					      .visibility = record->visibility,
					      .name = string_own(strings, record->name),
					      .size = record->size,
					      .bits = (uint16_t)id,
					      .bit_offset = (uint16_t)(id >> 16)});
}

void base_select(struct dictionary *dict, type_id limit, bool takes_all, struct unit *unit,
		 index_list *ids)
{
	const struct strings *strings = dict->file->request.strings;
	struct unit whole = {.graph = dict->graph};
	SCOPED uint32_t *marks = NEW(uint32_t, dict->graph.types.count);

	/*
	 * Past those are the types that only symbols use, and the rows of arrays that were mended.
	 */
	if (!dict->is_mended)
		whole.graph.types.count = dict->referable_count + 1;
	normalise_unit(&whole, dict->image->format, strings);
	if (!takes_all)
		mark_types(&(struct selection){&whole.graph, strings, limit, marks});
	unit_reset(unit, string_intern(strings, dict->file->file.path), UNIT_BASE);
	unit->is_nameless = true;
	unit->is_from_sun = whole.is_from_sun;
	unit->char_sign = whole.char_sign;
	vec_reset(ids, 1);
	marks[NO_TYPE] = NO_TYPE;
	for (type_id id = 1; id < whole.graph.types.count; id++) {
		if (!takes_all && !marks[id])
			continue;
		marks[id] =
			marks[id] == AS_STUB
				? add_stub(&unit->graph, graph_type(&whole.graph, id), id, strings)
				: graph_add_owned(&unit->graph, &whole.graph, id, strings);
		vec_push(ids, id);
	}
	EACH (type, &unit->graph.types)
		type->ref = marks[type->ref];
	EACH (member, &unit->graph.members)
		member->type = marks[member->type];
}
