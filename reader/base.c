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
 * its enumerators' is. A kernel has so many function types and arrays that those must also have the
 * *sketch* of one of the module's: see model/sketch.h. Whatever is left cannot equal a type of the
 * module, or take a name from one.
 *
 * Linux's build does this for each module, and decoding the kernel's BTF would be a quarter of the
 * time. So a *partial* dictionary is judged by its records, and only those selected are decoded.
 */
#include "reader/import.h"

#include "common/model/sketch.h"
#include "reader/decoder.h"
#include "reader/normalise.h"

struct selection {
	const struct dictionary *dict;
	const struct strings *strings;
	const struct map *sketches;
	uint32_t count; /* of ids, which are those of records if it is partial */
	type_id limit;
	uint8_t *marks;	      /* by id: an `enum mark` */
	uint8_t *known_names; /* a bit for each offset in a borrowed table */
	index_list pending;
};

/* A type of the base, decoded or not. */
struct view {
	uint8_t kind;
	string_id name;
	uint32_t count;
	const struct type *type; /* NULL for a record */
	struct btf_record record;
};

static inline string_id borrow(uint32_t offset)
{
	return offset ? offset | BORROWED_NAME : NO_NAME;
}

static inline struct view view_of(const struct selection *selection, type_id id)
{
	const struct dictionary *dict = selection->dict;

	if (!dict->is_partial) {
		const struct type *type = graph_type(&dict->graph, id);

		return (struct view){type->kind, type->name, type->count, type, {0}};
	}
	const struct btf_record record = btf_own_record(dict, id - 1);
	const uint8_t kind = btf_kinds[record.kind].in_model;

	return (struct view){kind,
			     kind && !kind_is_annotation(kind) ? borrow(record.name) : NO_NAME,
			     kind == KIND_ARRAY ? 1
			     : kind		? btf_entry_count(&record)
						: 0,
			     NULL, record};
}

/* The name of a member, and the type that it has. An id that is not there counts as void. */
static inline struct member member_of(const struct selection *selection, const struct view *view,
				      uint32_t index)
{
	if (view->type)
		return graph_members(&selection->dict->graph, view->type)[index];
	const struct btf_entry entry =
		view->kind == KIND_ARRAY ? (struct btf_entry){.type = btf_data(&view->record, 1)}
					 : btf_entry(&view->record, index);

	return (struct member){0, borrow(entry.name),
			       entry.type < selection->count ? entry.type : 0};
}

static inline type_id target_of(const struct selection *selection, const struct view *view)
{
	const type_id id = view->type				     ? view->type->ref
			   : view->kind == KIND_ARRAY		     ? btf_data(&view->record, 0)
			   : btf_kinds[view->record.kind].has_target ? view->record.word
								     : 0;

	return id < selection->count ? id : 0;
}

/* If it is damaged, decoding will say so. */
static inline bool is_interned(const struct selection *selection, string_id name)
{
	const struct bytes table = selection->dict->image->sections[SECTION_STRINGS];
	const uint32_t offset = name & ~BORROWED_NAME;

	if (offset == name || offset >= table.size || !table.data[offset] ||
	    (selection->known_names[offset / 8] >> offset % 8 & 1))
		return true;
	/* A name may be the end of another. */
	return table.data[offset - 1] && string_known(selection->strings, name);
}

static inline string_id leaf_of(const struct selection *selection, type_id id)
{
	for (int steps = 0; id && steps < MAX_SKETCH_STEPS; steps++) {
		const struct view view = view_of(selection, id);

		if (sketch_ends_at(view.kind, view.name))
			return view.kind <= KIND_FLOAT
				       ? NO_NAME
				       : string_known(selection->strings, view.name);
		id = target_of(selection, &view);
	}
	return NO_NAME;
}

static bool has_known_sketch(const struct selection *selection, const struct view *view)
{
	uint64_t sketch = type_sketch(view->kind,
				      view->type		 ? view->type->size
				      : view->kind == KIND_ARRAY ? btf_data(&view->record, 2)
								 : 0,
				      leaf_of(selection, target_of(selection, view)));

	for (uint32_t i = 0; view->kind == KIND_FUNCTION && i < view->count; i++) {
		const struct member member = member_of(selection, view, i);

		sketch += parameter_sketch(i, string_known(selection->strings, member.name),
					   leaf_of(selection, member.type));
	}
	return map_get(selection->sketches, sketch);
}

// NOLINTBEGIN(misc-no-recursion): it ends at MAX_DEPTH

static bool judge(struct selection *selection, type_id id, uint32_t depth);

static inline bool is_selected(struct selection *selection, type_id id, uint32_t depth)
{
	return selection->marks[id] == UNJUDGED ? judge(selection, id, depth)
						: selection->marks[id] != LEFT_OUT;
}

static inline bool module_may_have(struct selection *selection, type_id id, uint32_t depth)
{
	const struct view view = view_of(selection, id);

	for (uint32_t i = 0; view.kind == KIND_ENUM && i < view.count; i++)
		if (is_interned(selection, member_of(selection, &view, i).name))
			return true;
	if (view.name)
		return is_interned(selection, view.name);
	if (view.kind == KIND_UNKNOWN || view.kind == KIND_ENUM)
		return !view.count && (view.type ? view.type->size : view.kind);
	for (uint32_t i = 0; i < view.count; i++) {
		const struct member member = member_of(selection, &view, i);

		/* Lowering may drop a tag, so its text does not count. */
		if ((!kind_is_annotation(view.kind) && !is_interned(selection, member.name)) ||
		    !is_selected(selection, member.type, depth + 1))
			return false;
	}
	return is_selected(selection, target_of(selection, &view), depth + 1) &&
	       (!kind_has_sketch(view.kind) || has_known_sketch(selection, &view));
}

/* To select too much does no harm, so that is the answer for a cycle or a very long chain. */
static bool judge(struct selection *selection, type_id id, uint32_t depth)
{
	enum { MAX_DEPTH = 64 };

	selection->marks[id] = WHOLE;
	if (depth < MAX_DEPTH && !module_may_have(selection, id, depth))
		selection->marks[id] = LEFT_OUT;
	else
		vec_push(&selection->pending, id);
	return selection->marks[id] == WHOLE;
}

// NOLINTEND(misc-no-recursion)

static void reach(struct selection *selection, type_id id)
{
	if (selection->marks[id] != LEFT_OUT)
		return;
	const struct view view = view_of(selection, id);

	selection->marks[id] =
		view.name && kind_is_record(view.kind) && id <= selection->limit ? AS_STUB : WHOLE;
	if (selection->marks[id] == WHOLE)
		vec_push(&selection->pending, id);
}

static void mark_types(struct selection *selection, table_strings *known)
{
	const struct bytes table = selection->dict->image->sections[SECTION_STRINGS];
	SCOPED uint8_t *known_names = NEW(uint8_t, table.size / 8 + 1);

	*known = strings_find_all(selection->strings, table);
	EACH (string, known)
		known_names[string->offset / 8] |= (uint8_t)(1U << string->offset % 8);
	selection->known_names = known_names;
	selection->marks[NO_TYPE] = WHOLE;
	for (type_id id = 1; id < selection->count; id++)
		is_selected(selection, id, 0);
	while (selection->pending.count) {
		const struct view view = view_of(selection, vec_pop(&selection->pending));

		reach(selection, target_of(selection, &view));
		for (uint32_t i = 0; i < view.count; i++)
			reach(selection, member_of(selection, &view, i).type);
	}
	selection->known_names = NULL;
	vec_free(&selection->pending);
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

/* The graph holds the marked records and what they imply, so the marks move to its own ids. */
static bool decode_marked(struct dictionary *dict, uint8_t **marks, index_list *file_ids,
			  struct error *err)
{
	if (!btf_decode_marked(dict, *marks, err))
		return error_wrap(err, "%s", dict->file->file.path);
	uint8_t *moved = NEW(uint8_t, dict->graph.types.count);

	memset(moved, WHOLE, dict->graph.types.count);
	vec_push(file_ids, NO_TYPE);
	for (uint32_t index = 0; index < dict->type_count; index++) {
		if (!dict->record_types.items[index])
			continue;
		moved[file_ids->count] = (*marks)[index + 1];
		vec_push(file_ids, index + 1);
	}
	for (type_id implied = dict->type_count + 1; file_ids->count < dict->graph.types.count;)
		vec_push(file_ids, implied++);
	free(*marks);
	*marks = moved;
	return true;
}

bool base_select(struct dictionary *dict, type_id limit, const struct map *sketches,
		 struct unit *unit, struct base_selection *selected, struct error *err)
{
	index_list *ids = &selected->ids;
	const struct strings *strings = dict->file->request.strings;
	/* Past those are the types that only symbols use, and the rows of arrays that were mended.
	 */
	const uint32_t count = dict->is_partial	 ? dict->type_count + 1
			       : dict->is_mended ? dict->graph.types.count
						 : dict->referable_count + 1;
	SCOPED uint8_t *marks = NEW(uint8_t, count);
	SCOPED index_list file_ids = {0};

	struct unit whole = {.graph = dict->graph};

	if (!dict->is_partial) {
		whole.graph.types.count = count;
		normalise_unit(&whole, dict->image->format, strings);
	}
	selected->string_count = strings_count(strings);
	if (sketches)
		mark_types(
			&(struct selection){
				dict, strings, sketches, count, limit, marks, NULL, {0}},
			&selected->strings);
	if (dict->is_partial) {
		if (!decode_marked(dict, &marks, &file_ids, err))
			return false;
		whole.graph = dict->graph;
		normalise_unit(&whole, dict->image->format, strings);
	}
	SCOPED type_id *new_ids = NEW(type_id, whole.graph.types.count);

	unit_reset(unit, string_intern(strings, dict->file->file.path), UNIT_BASE);
	unit->is_nameless = true;
	unit->is_from_sun = whole.is_from_sun;
	unit->char_sign = whole.char_sign;
	vec_reset(ids, 1);
	for (type_id id = 1; id < whole.graph.types.count; id++) {
		if (marks[id] == LEFT_OUT)
			continue;
		new_ids[id] =
			marks[id] == AS_STUB
				? add_stub(&unit->graph, graph_type(&whole.graph, id), id, strings)
				: graph_add_owned(&unit->graph, &whole.graph, id, strings);
		vec_push(ids, dict->is_partial ? file_ids.items[id] : id);
	}
	EACH (type, &unit->graph.types)
		type->ref = new_ids[type->ref];
	EACH (member, &unit->graph.members)
		member->type = new_ids[member->type];
	return true;
}
