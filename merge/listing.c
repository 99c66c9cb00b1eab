#include "merge/listing.h"

/* In a note, for what has been looked into and has none. */
#define NO_REGISTRAR UINT32_MAX

static const struct shape *shape_of(const struct listing *listing, shape_id id)
{
	return shape_in(listing->shapes, id);
}

static bool is_held(const struct listing *listing, shape_id id)
{
	return listing->stamps.items[id] >= listing->stamp;
}

static void note_citation(struct listing *listing, shape_id citer, shape_id cited)
{
	if (listing->notes.items[cited].last_citer != citer)
		vec_push(&listing->cited, cited);
	listing->notes.items[cited].last_citer = citer;
}

/* A unit has its own repeat for the definition behind a tag, and for each typedef. */
static bool needs_no_note(const struct shape *shape)
{
	return shape->type.kind == KIND_NONE || shape_is_tag(shape) ||
	       shape->type.kind == KIND_TYPEDEF;
}

/* Notes what the shape cites, or in place of glue the little that lies behind it. */
// NOLINTNEXTLINE(misc-no-recursion): it ends at MAX_DEPTH
static void note_citations(struct listing *listing, shape_id id, uint32_t depth)
{
	enum { MAX_DEPTH = 32, MAX_BEHIND = 16 };
	const struct shape *shape = shape_of(listing, id);
	struct shape_note *notes = listing->notes.items;

	for (uint32_t edge = 0; edge < type_edge_count(&shape->type); edge++) {
		const shape_id cited = shape_edge(shape, edge);

		if (!notes[cited].first_cited && !needs_no_note(shape_of(listing, cited)) &&
		    depth < MAX_DEPTH)
			note_citations(listing, cited, depth + 1);
	}
	vec_extend(&listing->cited, 1);
	notes[id].first_cited = listing->cited.count;
	for (uint32_t edge = 0; edge < type_edge_count(&shape->type); edge++) {
		const shape_id cited = shape_edge(shape, edge);
		const struct shape_note note = notes[cited];

		if (needs_no_note(shape_of(listing, cited)))
			continue;
		if (listing->lists_all_glue || !note.first_cited || note.cited_count > MAX_BEHIND ||
		    listing_is_notable(listing, shape_of(listing, cited)))
			note_citation(listing, id, cited);
		else
			for (uint32_t i = 0; i < note.cited_count; i++)
				note_citation(listing, id,
					      listing->cited.items[note.first_cited + i]);
	}
	notes[id].cited_count = listing->cited.count - notes[id].first_cited;
}

void listing_begin(struct listing *listing, const shape_id *repeats, uint32_t count, uint32_t more)
{
	held_list *held = &listing->held;

	listing->stamp += 2;
	held->count = 0;
	vec_extend(&listing->stamps, intern_count(listing->shapes));
	vec_extend(&listing->notes, listing->stamps.count);
	vec_reserve(held, (size_t)(count ? listing->stamps.count : 0) + more + 1);
	for (uint32_t i = 0; i < count; i++)
		listing_add(listing, repeats[i], false);
	for (uint32_t i = 0; i < held->count; i++) {
		const struct shape_note *note = &listing->notes.items[held->items[i].shape];

		if (!note->first_cited)
			note_citations(listing, held->items[i].shape, 0);
		const shape_id *cited = listing->cited.items + note->first_cited;

		for (const shape_id *end = cited + note->cited_count; cited < end; cited++)
			listing_add(listing, *cited, true);
	}
}

static shape_id find_registrar(struct listing *listing, shape_id id)
{
	const struct shape *shape = shape_of(listing, id);

	if (shape->tag)
		return shape->tag;
	if (!shape->type.name || shape->type.visibility != VISIBLE || shape_is_tag(shape))
		return NO_REGISTRAR;
	shape_id *first = map_at(&listing->registrars, shape->type.name);

	return *first ? *first : (*first = id);
}

void listing_end(struct listing *listing)
{
	struct shape_note *notes = listing->notes.items;

	map_clear(&listing->clashes);
	EACH (held, &listing->held) {
		const shape_id id = held->shape;

		held->is_loose = !listing_cites(listing, id);
		if (!notes[id].registrar)
			notes[id].registrar = find_registrar(listing, id);
		if (notes[id].registrar == NO_REGISTRAR)
			continue;
		shape_id *definition = &notes[notes[id].registrar].definition;

		if (*definition != id && *definition && is_held(listing, *definition))
			*map_at(&listing->clashes, type_name_key(&shape_of(listing, id)->type)) =
				true;
		*definition = id;
	}
}

/* The whole chain remembers its end, so that a long one is walked once. */
static shape_id strip(const struct listing *listing, shape_id start)
{
	struct shape_note *notes = listing->notes.items;
	shape_id end = start;

	while (!notes[end].bare && kind_is_alias(shape_of(listing, end)->type.kind))
		end = shape_of(listing, end)->type.ref;
	const shape_id bare = notes[end].bare ? notes[end].bare : end;

	for (shape_id id = start; id != end; id = shape_of(listing, id)->type.ref)
		notes[id].bare = bare;
	return bare;
}

static const struct shape *resolve(const struct listing *listing, shape_id cited)
{
	const shape_id bare = strip(listing, cited);
	const shape_id definition = listing->notes.items[bare].definition;
	const bool is_defined =
		shape_is_tag(shape_of(listing, bare)) && is_held(listing, definition);

	return shape_of(listing, is_defined ? definition : bare);
}

bool listing_is_open_ended(struct listing *listing, shape_id id)
{
	enum { MAX_STEPS = 64 };
	shape_id pending[MAX_STEPS] = {id};

	for (uint32_t next = 0, count = 1; next < count; next++) {
		const struct shape *shape = resolve(listing, pending[next]);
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

void listing_free(struct listing *listing)
{
	vec_free(&listing->held);
	vec_free(&listing->stamps);
	vec_free(&listing->notes);
	vec_free(&listing->cited);
	map_free(&listing->clashes);
	map_free(&listing->registrars);
}
