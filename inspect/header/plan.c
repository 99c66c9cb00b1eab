#include "inspect/header/plan.h"

#include "common/base/text.h"
#include "common/model/walk.h"
#include "inspect/core/spell.h"

/* ---- Names ---- */

static uint32_t scope_of(const struct type *type)
{
	return *type_keyword(type) ? SCOPE_TAGS : SCOPE_ORDINARY;
}

static void give_name(struct plan *plan, type_id id, const char *name)
{
	plan->names[id] = text_intern(plan->identifiers.strings, "%s%s",
				      type_keyword(types_get(plan->types, id)), name);
}

static void invent_name(struct plan *plan, type_id id)
{
	SCOPED char *name = text_format("__anon_%u", id);

	give_name(
		plan, id,
		identifiers_invent(&plan->identifiers, scope_of(types_get(plan->types, id)), name));
}

static void expect_names(struct plan *plan)
{
	const struct graph *graph = &plan->types->graph;

	EACH (type, &graph->types) {
		identifiers_expect(&plan->identifiers, scope_of(type), type->name);
		for (uint32_t i = 0; type->kind == KIND_ENUM && i < type->count; i++)
			identifiers_expect(&plan->identifiers, SCOPE_ORDINARY,
					   graph_members(graph, type)[i].name);
	}
	EACH (symbol, &plan->types->symbols)
		identifiers_expect(&plan->identifiers, SCOPE_ORDINARY, symbol->name);
}

/*
 * When names clash, the plain one goes to the lowest rank, as a lookup in the file would have it.
 */
enum rank { RANK_ONLY_CHILD, RANK_VISIBLE, RANK_HIDDEN, RANK_FORWARD, RANK_COUNT };

static enum rank rank_of(const struct types *types, type_id id)
{
	const struct types_dict *dict = types_owner(types, id);
	const struct type *type = types_get(types, id);

	if (type->kind == KIND_FORWARD)
		return RANK_FORWARD;
	if (!dict || type->visibility == HIDDEN)
		return RANK_HIDDEN;
	return dict->parent && !dict->parent->is_selected ? RANK_ONLY_CHILD : RANK_VISIBLE;
}

static void name_type(struct plan *plan, type_id id, struct map *first_named)
{
	const struct strings *strings = plan->identifiers.strings;
	const struct type *type = types_get(plan->types, id);

	if (type->kind <= KIND_FLOAT) {
		plan->names[id] = string_intern(strings, base_type_spelling(plan, type));
	} else if (type->name) {
		uint32_t *first = map_at(first_named, type_name_key(type));

		if (*first && type->kind == KIND_FORWARD)
			plan->names[id] = plan->names[*first];
		else
			give_name(
				plan, id,
				identifiers_claim(&plan->identifiers, scope_of(type), type->name));
		*first = *first ? *first : id;
	} else if (type->kind == KIND_FORWARD || type->kind == KIND_TYPEDEF) {
		invent_name(plan, id);
	}
	for (uint32_t i = 0; type->kind == KIND_ENUM && i < type->count; i++) {
		string_id *name = &graph_members(&plan->types->graph, type)[i].name;

		*name = string_intern(strings,
				      identifiers_claim(&plan->identifiers, SCOPE_ORDINARY, *name));
	}
}

static void name_types(struct plan *plan)
{
	const uint32_t count = plan->types->graph.types.count;
	SCOPED struct map first_named = {0};

	plan->names = NEW(string_id, count);
	for (enum rank rank = 0; rank < RANK_COUNT; rank++)
		for (type_id id = 0; id < count; id++)
			if (rank_of(plan->types, id) == rank)
				name_type(plan, id, &first_named);
}

/* ---- Uses of anonymous types ---- */

enum use { USE_POINTER = 1, USE_PARAMETER = 2, USE_UNNAMED_MEMBER = 4 };

struct usage {
	uint64_t weight; /* the types that its text mentions, if it is written in place */
	uint32_t count, typedef_count;
	uint8_t depth; /* of that text */
	uint8_t uses;  /* on the ways to it from named types */
};

/* An array's index type is never printed. */
static uint32_t printed_edge_count(const struct type *type)
{
	return type->kind == KIND_ARRAY ? 1 : type_edge_count(type);
}

static unsigned use_of_edge(const struct graph *graph, const struct type *type, uint32_t edge,
			    unsigned inherited)
{
	if (type->kind == KIND_TYPEDEF)
		return 0;
	if (kind_is_record(type->kind))
		return edge && !graph_members(graph, type)[edge - 1].name ? USE_UNNAMED_MEMBER : 0;
	if (type->kind == KIND_FUNCTION && edge)
		return USE_PARAMETER;
	return kind_holds_by_value(type->kind) ? inherited : inherited | USE_POINTER;
}

static void count_uses_by(const struct graph *graph, type_id id, struct usage *usages)
{
	const struct type *type = graph_type(graph, id);

	for (uint32_t edge = 0; edge < printed_edge_count(type); edge++) {
		struct usage *referenced = &usages[*graph_edge(graph, id, edge)];

		referenced->count++;
		referenced->typedef_count += type->kind == KIND_TYPEDEF;
		referenced->uses |= (uint8_t)use_of_edge(graph, type, edge, usages[id].uses);
	}
}

/* Referrers go first, so that a use passes down a chain. */
static void count_uses(const struct types *types, struct usage *usages)
{
	for (type_id id = 1; id < types->graph.types.count; id++)
		if (kind_is_record(types_get(types, id)->kind))
			count_uses_by(&types->graph, id, usages);
	for (uint32_t i = types->order.count; i-- > 0;)
		if (!kind_is_record(types_get(types, types->order.items[i])->kind))
			count_uses_by(&types->graph, types->order.items[i], usages);
	EACH (symbol, &types->symbols)
		usages[symbol->type].count++;
}

/*
 * An enum can be written only once, so it stays anonymous only alone or in one typedef. A struct
 * behind a pointer may lead back to its holder, but as an unnamed member it must be in place.
 */
static bool needs_tag(uint8_t kind, const struct usage *usage)
{
	if (kind == KIND_ENUM)
		return usage->count > MIN(usage->typedef_count, 1U);
	return !usage->count || (usage->uses & USE_PARAMETER) || usage->uses == USE_POINTER;
}

static void tag_anonymous_types(struct plan *plan, const struct usage *usages)
{
	for (type_id id = 1; id < plan->types->graph.types.count; id++) {
		const uint8_t kind = types_get(plan->types, id)->kind;

		if (plan->names[id] || !kind_has_tag(kind))
			continue;
		if (needs_tag(kind, &usages[id]))
			invent_name(plan, id);
		else if (kind == KIND_ENUM && !usages[id].count)
			plan->names[id] = string_intern(plan->identifiers.strings, "enum");
	}
}

/* ---- Order ---- */

static uint32_t step_of(type_id id, enum need need)
{
	return id ? id * NEED_COUNT + need : 0;
}

/* Every tag is declared at the top of the header, and every enum is defined there. */
static uint32_t follow_need(const void *context, uint32_t step, uint32_t edge)
{
	const struct plan *plan = context;
	const type_id id = step / NEED_COUNT;
	const struct graph *graph = &plan->types->graph;
	const struct type *type = graph_type(graph, id);

	if (step % NEED_COUNT == NEED_DECLARED && kind_is_record(type->kind))
		return edge || plan->names[id] ? WALK_END : step_of(id, NEED_COMPLETE);
	if (step % NEED_COUNT == NEED_DECLARED || kind_is_record(type->kind)) {
		const bool holds = type->kind == KIND_ARRAY || kind_is_record(type->kind);

		if (edge >= printed_edge_count(type))
			return WALK_END;
		return step_of(*graph_edge(graph, id, edge), holds ? NEED_COMPLETE : NEED_DECLARED);
	}
	if (edge == 0)
		return step_of(id, NEED_DECLARED);
	return edge == 1 && kind_holds_by_value(type->kind) ? step_of(type->ref, NEED_COMPLETE)
							    : WALK_END;
}

/* ---- Inlining ---- */

static void weigh(const struct plan *plan, type_id id, struct usage *usages)
{
	const struct type *type = types_get(plan->types, id);
	struct usage *usage = &usages[id];

	for (uint32_t edge = 0; edge < printed_edge_count(type); edge++) {
		const type_id referenced = *graph_edge(&plan->types->graph, id, edge);

		usage->weight += plan->names[referenced] ? 1 : 1 + usages[referenced].weight;
		if (!plan->names[referenced])
			usage->depth = MAX(usage->depth, usages[referenced].depth);
	}
	usage->depth++;
}

/*
 * Writing shared types in place can double the text at each level. The repeats are paid for from
 * an allowance, far above what programs need, and a type that it cannot cover gets a name.
 */
static void limit_inlining(struct plan *plan, struct usage *usages)
{
	enum { LEAST_ALLOWANCE = 1 << 14, REPEATS = 8, MAX_DEPTH = SPELL_MAX_DEPTH / 2 };
	const struct graph *graph = &plan->types->graph;
	uint64_t allowance = LEAST_ALLOWANCE + REPEATS * ((uint64_t)graph->members.count +
							  plan->types->symbols.count);

	EACH (step, &plan->steps) {
		const type_id id = *step / NEED_COUNT;
		const uint8_t kind = graph_type(graph, id)->kind;

		if (*step % NEED_COUNT != NEED_DECLARED || plan->names[id] || kind == KIND_ENUM)
			continue;
		weigh(plan, id, usages);
		const uint64_t repeats = usages[id].count ? usages[id].count - 1 : 0;
		const uint64_t weight = usages[id].weight;
		const bool is_dear = repeats && weight > allowance / repeats;

		if (usages[id].depth > MAX_DEPTH || is_dear)
			invent_name(plan, id);
		else
			allowance -= repeats * weight;
	}
}

bool plan_make(struct plan *plan, struct types *types, bool is_for_bpf,
	       const struct warning_sink *warnings, struct error *err)
{
	*plan = (struct plan){.types = types,
			      .is_for_narrow_kernel = is_for_bpf && types->pointer_size == 4};
	identifiers_init(&plan->identifiers, types->strings);
	if (!types_settle(types, DETAIL_PORTABLE, err) || !plan_repair(plan, warnings, err))
		return false;
	const uint32_t count = plan->types->graph.types.count;
	SCOPED struct usage *usages = NEW(struct usage, count);

	expect_names(plan);
	name_types(plan);
	count_uses(plan->types, usages);
	tag_anonymous_types(plan, usages);
	const uint32_t cycle = walk_order(count * NEED_COUNT, follow_need, plan, &plan->steps);

	if (cycle)
		return error_set(err, "%s is part of a cycle that no order of C declarations gives",
				 types_mention(types, cycle / NEED_COUNT));
	limit_inlining(plan, usages);
	plan_align(plan);
	return true;
}

void plan_narrow(struct plan *plan, const bool *is_selected)
{
	const uint32_t count = plan->types->graph.types.count;
	SCOPED bool *is_needed = NEW(bool, (size_t)count *NEED_COUNT);
	uint32_t kept = 0;

	for (type_id id = 1; id < count; id++)
		is_needed[step_of(id, NEED_DECLARED)] = is_needed[step_of(id, NEED_COMPLETE)] =
			is_selected[id];
	/* A step follows those that it needs, so one pass backwards finds them all. */
	for (uint32_t i = plan->steps.count; i > 0; i--) {
		const uint32_t step = plan->steps.items[i - 1];

		for (uint32_t edge = 0, next;
		     is_needed[step] && (next = follow_need(plan, step, edge)) != WALK_END; edge++)
			is_needed[next] = true;
	}
	EACH (step, &plan->steps)
		if (is_needed[*step])
			plan->steps.items[kept++] = *step;
	plan->steps.count = kept;
	for (type_id id = 1; id < count; id++)
		if (*type_keyword(types_get(plan->types, id)) &&
		    !is_needed[step_of(id, NEED_DECLARED)] &&
		    !is_needed[step_of(id, NEED_COMPLETE)])
			plan->names[id] = NO_NAME;
}

void plan_free(struct plan *plan)
{
	identifiers_free(&plan->identifiers);
	vec_free(&plan->steps);
	free(plan->names);
	free(plan->alignments);
}
