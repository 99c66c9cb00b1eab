#include "merge/shape_list.h"

/* In a note, for what has been looked into and has none. */
#define NO_REGISTRAR UINT32_MAX

static const struct shape *shape_of(const struct shape_list *list, shape_id id)
{
	return shape_in(list->shapes, id);
}

static bool is_held(const struct shape_list *list, shape_id id)
{
	return list->stamps.items[id] >= list->stamp;
}

static void note_reference(struct shape_list *list, shape_id referrer, shape_id referenced)
{
	if (list->notes.items[referenced].last_referrer != referrer)
		vec_push(&list->referenced, referenced);
	list->notes.items[referenced].last_referrer = referrer;
}

/* A unit has its own repeat for the definition behind a tag, and for each typedef. */
static bool needs_no_note(const struct shape *shape)
{
	return shape->type.kind == KIND_NONE || shape_is_tag(shape) ||
	       shape->type.kind == KIND_TYPEDEF;
}

/* Notes what the shape refers to. For an unnamed type, it notes the few notable ones behind it. */
// NOLINTNEXTLINE(misc-no-recursion): it ends at MAX_DEPTH
static void note_references(struct shape_list *list, shape_id id, uint32_t depth)
{
	enum { MAX_DEPTH = 32, MAX_BEHIND = 16 };
	const struct shape *shape = shape_of(list, id);
	struct shape_note *notes = list->notes.items;

	for (uint32_t edge = 0; edge < type_edge_count(&shape->type); edge++) {
		const shape_id referenced = shape_edge(shape, edge);

		if (!notes[referenced].first_reference &&
		    !needs_no_note(shape_of(list, referenced)) && depth < MAX_DEPTH)
			note_references(list, referenced, depth + 1);
	}
	vec_extend(&list->referenced, 1);
	notes[id].first_reference = list->referenced.count;
	for (uint32_t edge = 0; edge < type_edge_count(&shape->type); edge++) {
		const shape_id referenced = shape_edge(shape, edge);
		const struct shape_note note = notes[referenced];

		if (needs_no_note(shape_of(list, referenced)))
			continue;
		if (list->lists_all_unnamed || !note.first_reference ||
		    note.reference_count > MAX_BEHIND ||
		    shape_list_is_notable(list, shape_of(list, referenced)))
			note_reference(list, id, referenced);
		else
			for (uint32_t i = 0; i < note.reference_count; i++)
				note_reference(list, id,
					       list->referenced.items[note.first_reference + i]);
	}
	notes[id].reference_count = list->referenced.count - notes[id].first_reference;
}

void shape_list_begin(struct shape_list *list, const shape_id *repeats, uint32_t count,
		      uint32_t more)
{
	held_list *held = &list->held;

	list->stamp += 2;
	held->count = 0;
	vec_extend(&list->stamps, intern_count(list->shapes));
	vec_extend(&list->notes, list->stamps.count);
	vec_reserve(held, (size_t)(count ? list->stamps.count : 0) + more + 1);
	for (uint32_t i = 0; i < count; i++)
		shape_list_add(list, repeats[i], false);
	for (uint32_t i = 0; i < held->count; i++) {
		const struct shape_note *note = &list->notes.items[held->items[i].shape];

		if (!note->first_reference)
			note_references(list, held->items[i].shape, 0);
		const shape_id *referenced = list->referenced.items + note->first_reference;

		for (const shape_id *end = referenced + note->reference_count; referenced < end;
		     referenced++)
			shape_list_add(list, *referenced, true);
	}
}

static shape_id find_registrar(struct shape_list *list, shape_id id)
{
	const struct shape *shape = shape_of(list, id);

	if (shape->tag)
		return shape->tag;
	if (!shape->type.name || shape->type.visibility != VISIBLE || shape_is_tag(shape))
		return NO_REGISTRAR;
	shape_id *first = map_at(&list->registrars, shape->type.name);

	return *first ? *first : (*first = id);
}

void shape_list_end(struct shape_list *list)
{
	struct shape_note *notes = list->notes.items;

	map_clear(&list->clashes);
	EACH (held, &list->held) {
		const shape_id id = held->shape;

		held->is_loose = !shape_list_refers_to(list, id);
		if (!notes[id].registrar)
			notes[id].registrar = find_registrar(list, id);
		if (notes[id].registrar == NO_REGISTRAR)
			continue;
		shape_id *definition = &notes[notes[id].registrar].definition;

		if (*definition != id && *definition && is_held(list, *definition))
			*map_at(&list->clashes, type_name_key(&shape_of(list, id)->type)) = true;
		*definition = id;
	}
}

/* The whole chain remembers its end, so that a long one is walked once. */
static shape_id strip(const struct shape_list *list, shape_id start)
{
	struct shape_note *notes = list->notes.items;
	shape_id end = start;

	while (!notes[end].bare && kind_is_alias(shape_of(list, end)->type.kind))
		end = shape_of(list, end)->type.ref;
	const shape_id bare = notes[end].bare ? notes[end].bare : end;

	for (shape_id id = start; id != end; id = shape_of(list, id)->type.ref)
		notes[id].bare = bare;
	return bare;
}

static const struct shape *resolve(const struct shape_list *list, shape_id referenced)
{
	const shape_id bare = strip(list, referenced);
	const shape_id definition = list->notes.items[bare].definition;
	const bool is_defined = shape_is_tag(shape_of(list, bare)) && is_held(list, definition);

	return shape_of(list, is_defined ? definition : bare);
}

bool shape_list_is_open_ended(struct shape_list *list, shape_id id)
{
	enum { MAX_STEPS = 64 };
	shape_id pending[MAX_STEPS] = {id};

	for (uint32_t next = 0, count = 1; next < count; next++) {
		const struct shape *shape = resolve(list, pending[next]);
		const struct type *type = &shape->type;

		if (type->kind == KIND_ARRAY && !type->size)
			return true;
		if (!kind_is_record(type->kind) || !type->count)
			continue;
		for (uint32_t i = type->kind == KIND_UNION ? 0 : type->count - 1;
		     i < type->count && count < MAX_STEPS; i++)
			pending[count++] = shape->members[i].type;
	}
	return false;
}

void shape_list_free(struct shape_list *list)
{
	vec_free(&list->held);
	vec_free(&list->stamps);
	vec_free(&list->notes);
	vec_free(&list->referenced);
	map_free(&list->clashes);
	map_free(&list->registrars);
}
