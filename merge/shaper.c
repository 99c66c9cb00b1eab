#include "merge/shaper.h"

#include "common/base/hash.h"
#include "merge/rewrite.h"

enum state { UNSEEN, OPEN, SHAPED, ON_CYCLE };
enum { HEADER_SLOTS = (sizeof(struct shape) + sizeof(struct member) - 1) / sizeof(struct member) };

void shapes_init(struct intern_pool *shapes)
{
	const struct shape none = {.type.kind = KIND_NONE};

	intern_init(shapes);
	intern(shapes, &none, sizeof none);
}

uint64_t hash_own_fields(const struct strings *strings, const struct type *type,
			 const struct member *members)
{
	uint64_t hash = hash_add(string_hash(strings, type->name), type->size);

	hash = hash_add(hash, (uint64_t)type->bits << 48 | (uint64_t)type->bit_offset << 32 |
				      (uint64_t)type->alignment << 16 |
				      (uint64_t)type->encoding << 8 | type->kind);
	for (uint32_t i = 0; i < type->count; i++)
		if (kind_has_tag(type->kind) || members[i].name)
			hash = hash_add(hash + members[i].value,
					string_hash(strings, members[i].name));
	return hash;
}

/* Taken from the content, so that units which hold the same hidden type agree on it. */
static uint32_t new_variant(struct shaper *shaper, const struct graph *graph,
			    const struct type *type)
{
	const uint64_t hash = hash_own_fields(shaper->strings, type, graph_members(graph, type));
	const uint32_t ordinal = (*map_at(&shaper->ordinals, hash))++;
	uint32_t variant = (uint32_t)hash + ordinal;

	while (!variant || (*map_at(&shaper->variants, variant))++)
		variant = variant * 5 + 1;
	shaper->needs_whole_unit |= variant != (uint32_t)hash;
	return variant;
}

static inline shape_id find_shape(struct shaper *shaper, const struct shape *shape)
{
	const size_t size = sizeof *shape + shape->type.count * sizeof *shape->members;

	/* What is left of an abridged unit follows no other's order. */
	return shaper->is_abridged ? intern(shaper->shapes, shape, size)
				   : intern_along(shaper->shapes, &shaper->trail, shape, size);
}

static void refer_by_tag(struct shaper *shaper, const struct graph *graph, type_id id)
{
	const struct type *type = graph_type(graph, id);
	struct shaped *shaped = &shaper->types.items[id];
	const bool is_forward = type->kind == KIND_FORWARD;
	struct shape tag = {.type = {.kind = KIND_FORWARD,
				     .encoding = is_forward ? type->encoding : type->kind,
				     .name = type->name}};

	if (type->visibility != VISIBLE)
		tag.variant = is_forward ? 1 : new_variant(shaper, graph, type);
	tag.type.visibility = is_forward ? type->visibility : VISIBLE;
	shaped->variant = tag.variant;
	shaped->referenced_as = shaped->shape ? shape_list_tag_of(&shaper->list, shaped->shape)
					      : find_shape(shaper, &tag);
	if (is_forward) {
		shaped->shape = shaped->referenced_as;
		shaped->state = SHAPED;
	} else {
		vec_push(&shaper->definitions, id);
	}
}

/* Fails if it refers to a type whose shape is not yet known. */
static inline bool try_shape(struct shaper *shaper, const struct graph *graph, type_id id)
{
	const struct type *type = graph_type(graph, id);
	const struct member *members = graph_members(graph, type);
	struct shaped *all = shaper->types.items;
	const uint32_t count = type->count;
	bool is_uncacheable = all[id].is_uncacheable || all[type->ref].spoils_referrers;

	vec_reserve(&shaper->scratch, (size_t)HEADER_SLOTS + count);
	struct shape *shape = (struct shape *)shaper->scratch.items;

	*shape = (struct shape){
		.type = *type, .tag = all[id].referenced_as, .variant = all[id].variant};
	shape->type.first = 0;
	shape->type.ref = all[type->ref].referenced_as;
	all[type->ref].is_referenced = true;
	if (type->ref && !shape->type.ref)
		return false;
	for (uint32_t i = 0; i < count; i++) {
		struct shaped *target = &all[members[i].type];

		if (members[i].type && !target->referenced_as)
			return false;
		target->is_referenced = true;
		is_uncacheable |= target->spoils_referrers;
		shape->members[i] =
			(struct member){members[i].value, members[i].name, target->referenced_as};
	}
	if (!all[id].shape)
		all[id].shape = find_shape(shaper, shape);
	all[id].state = SHAPED;
	all[id].is_uncacheable = is_uncacheable;
	if (!all[id].referenced_as) {
		all[id].referenced_as = all[id].shape;
		all[id].spoils_referrers = is_uncacheable;
	}
	return true;
}

/* Shapes `start` after all that it needs. What reaches a cycle is left ON_CYCLE. */
static void shape_in_depth(struct shaper *shaper, const struct graph *graph, type_id start)
{
	struct shaped *all = shaper->types.items;

	vec_push(&shaper->stack, {start, 0});
	while (shaper->stack.count) {
		struct shaper_frame *top = vec_last(&shaper->stack);
		const type_id id = top->id;

		all[id].state = OPEN;
		if (top->edge == type_edge_count(graph_type(graph, id))) {
			if (!try_shape(shaper, graph, id))
				all[id].state = ON_CYCLE;
			shaper->stack.count--;
			continue;
		}
		const type_id next = *graph_edge(graph, id, top->edge++);

		if (next && !all[next].referenced_as && all[next].state == UNSEEN)
			vec_push(&shaper->stack, {next, 0});
	}
}

/* Returns a type that reaches a cycle without a tag, or NO_TYPE. */
static type_id shape_types(struct shaper *shaper, const struct unit *unit)
{
	const struct graph *graph = &unit->graph;
	type_id cyclic = NO_TYPE;

	vec_reset(&shaper->types, graph->types.count);
	shaper->definitions.count = 0;
	map_clear(&shaper->ordinals);
	map_clear(&shaper->variants);
	for (type_id id = 0; id < unit->cached_shapes.count; id++)
		shaper->types.items[id].shape = unit->cached_shapes.items[id];
	EACH (id, &unit->uncacheable)
		shaper->types.items[*id].is_uncacheable = true;
	for (type_id id = 1; id < graph->types.count; id++) {
		const struct type *type = graph_type(graph, id);

		if (type->kind == KIND_FORWARD ||
		    (kind_has_tag(type->kind) && (type->name || type->visibility != VISIBLE)))
			refer_by_tag(shaper, graph, id);
	}
	for (type_id id = 1; id < graph->types.count; id++) {
		const struct shaped *shaped = &shaper->types.items[id];

		if (!shaped->referenced_as && shaped->state == UNSEEN &&
		    !try_shape(shaper, graph, id))
			shape_in_depth(shaper, graph, id);
		if (!shaped->referenced_as)
			cyclic = id;
	}
	/*
	 * Nothing waits for a definition, so they come last, when all that they refer to is ready.
	 */
	EACH (id, &shaper->definitions)
		try_shape(shaper, graph, *id);
	return cyclic;
}

/* A hidden struct is referred to by a tag even if it has no name, which breaks its cycles. */
static void hide_cyclic_records(const struct shaper *shaper, const struct graph *graph)
{
	for (type_id id = 1; id < graph->types.count; id++) {
		struct type *type = graph_type(graph, id);

		if (shaper->types.items[id].state == ON_CYCLE && kind_is_record(type->kind) &&
		    !type->name)
			type->visibility = HIDDEN;
	}
}

static bool shape_acyclic(struct shaper *shaper, const struct unit *unit, struct error *err)
{
	const struct graph *graph = &unit->graph;

	if (!shape_types(shaper, unit))
		return true;
	shaper->needs_whole_unit = true;
	hide_cyclic_records(shaper, graph);
	const type_id cyclic = shape_types(shaper, unit);

	if (!cyclic)
		return true;
	const string_id name = graph_type(graph, cyclic)->name;

	return error_set(err, "type %u%s%s leads to a reference cycle that C cannot have", cyclic,
			 name ? " named " : "", string_text(shaper->strings, name));
}

/* As in `static const struct { ... } table[]`. */
static void loosen_anonymous(struct shaper *shaper, const struct graph *graph, type_id id)
{
	enum { MAX_STEPS = 16 };

	for (int steps = 0;
	     steps < MAX_STEPS && !graph_type(graph, id)->name && graph_type(graph, id)->ref;
	     steps++)
		id = graph_type(graph, id)->ref;
	if (!kind_has_tag(graph_type(graph, id)->kind) || graph_type(graph, id)->name)
		return;
	shaper->types.items[id].is_referenced = false;
	/*
	 * A repeat refers to either this type or one like it, and only the whole unit tells which.
	 */
	shaper->needs_whole_unit |=
		shape_list_refers_to(&shaper->list, shaper->types.items[id].shape);
}

static void list_shapes(struct shaper *shaper, const struct unit *unit)
{
	const struct graph *graph = &unit->graph;

	shape_list_begin(&shaper->list, unit->repeats.items, unit->repeats.count,
			 graph->types.count);
	EACH (symbol, &unit->symbols)
		shaper->types.items[symbol->type].is_referenced = true;
	EACH (symbol, &unit->symbols)
		if (shaper->list.keeps_all_types && symbol->kind == SYMBOL_DATA)
			loosen_anonymous(shaper, graph, symbol->type);
	for (type_id id = 1; id < graph->types.count; id++) {
		const struct type *type = graph_type(graph, id);
		const struct shaped *shaped = &shaper->types.items[id];
		const bool is_gap =
			type->kind == KIND_UNKNOWN && !type->name && !shaped->is_referenced;

		if (!is_gap && !(type->flags & TYPE_REPEAT))
			shape_list_add(&shaper->list, shaped->shape, shaped->is_referenced);
		/*
		 * An unnamed type that nothing refers to is kept, like a lone `int *`. But a repeat
		 * may refer to it unseen, and only the whole unit can tell.
		 */
		if (!shaped->is_referenced && !is_gap && shaper->is_abridged)
			shaper->needs_whole_unit |= !shape_list_is_notable(
				&shaper->list, shape_in(shaper->shapes, shaped->shape));
	}
	shape_list_end(&shaper->list);
	shaper->needs_whole_unit |= shaper->list.clashes.count > 0;
}

bool shape_unit(struct shaper *shaper, struct unit *unit, struct error *err)
{
	shaper->needs_whole_unit = false;
	shaper->is_abridged = unit->repeats.count;
	if (!shape_acyclic(shaper, unit, err))
		return false;
	list_shapes(shaper, unit);
	if (shaper->needs_whole_unit && shaper->is_abridged)
		return error_set(err, "it cannot be abridged");
	if (!shaper->list.clashes.count)
		return true;
	untangle_unit(unit, &shaper->list.clashes);
	if (!shape_acyclic(shaper, unit, err))
		return false;
	list_shapes(shaper, unit);
	return true;
}

void shaper_report_shapes(const struct shaper *shaper, struct unit *unit)
{
	unit->cached_shapes.count = 0;
	for (type_id id = 0; !shaper->needs_whole_unit && id < shaper->types.count; id++) {
		const struct shaped *shaped = &shaper->types.items[id];

		vec_push(&unit->cached_shapes, shaped->is_uncacheable ? NOT_CACHED : shaped->shape);
	}
}

void shaper_free(struct shaper *shaper)
{
	vec_free(&shaper->types);
	shape_list_free(&shaper->list);
	vec_free(&shaper->trail.next);
	vec_free(&shaper->stack);
	vec_free(&shaper->definitions);
	vec_free(&shaper->scratch);
	map_free(&shaper->ordinals);
	map_free(&shaper->variants);
}
