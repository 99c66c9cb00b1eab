#include "inspect/diff/compare.h"

enum { LEAST_WORK = 1 << 22, WORK_PER_ITEM = 16 };

/* One pair being compared. */
struct step {
	struct comparison *comparison;
	uint32_t pair;
	const struct types *old_side, *new_side;
	const struct type *old, *new;
};

static uint32_t find_pair(struct comparison *comparison, type_id old, type_id new)
{
	uint32_t *index = map_at(&comparison->known, map_pair(old, new));

	if (!*index) {
		*index = comparison->pairs.count;
		vec_push(&comparison->pairs, {.types = {old, new}});
	}
	return *index;
}

static void add_change(const struct step *step, struct change change)
{
	/* CTF's values are all signed, and so are those that are compared with them. */
	const bool has_signs = step->old_side->format->keeps.wide_enumerators &&
			       step->new_side->format->keeps.wide_enumerators;

	change.is_unsigned[SIDE_OLD] = has_signs && !step->old->encoding;
	change.is_unsigned[SIDE_NEW] = has_signs && !step->new->encoding;
	vec_push(&step->comparison->changes, change);
}

static void compare_numbers(const struct step *step, struct change change, uint64_t old,
			    uint64_t new)
{
	change.values[SIDE_OLD] = old;
	change.values[SIDE_NEW] = new;
	if (old != new)
		add_change(step, change);
}

static bool signs_agree(const struct comparison *comparison, type_id old, type_id new)
{
	return comparison->facts[SIDE_OLD].spellings[old] ==
	       comparison->facts[SIDE_NEW].spellings[new];
}

static void add_link(const struct step *step, type_id old, type_id new, string_id member)
{
	struct comparison *comparison = step->comparison;

	old = comparison->facts[SIDE_OLD].cores[old];
	new = comparison->facts[SIDE_NEW].cores[new];
	if (old == new && step->old_side == step->new_side)
		return;
	const uint32_t to = find_pair(comparison, old, new);

	vec_push(&comparison->links,
		 {step->pair, to, comparison->pairs.items[to].first_referrer, member});
	comparison->pairs.items[to].first_referrer = comparison->links.count - 1;
}

static void compare_references(const struct step *step, struct change change, type_id old,
			       type_id new)
{
	change.values[SIDE_OLD] = old;
	change.values[SIDE_NEW] = new;
	if (signs_agree(step->comparison, old, new))
		add_link(step, old, new, change.name);
	else
		add_change(step, change);
}

/* ---- Members and enumerators ---- */

/* Matched by name. Those that share a name, as unnamed members do, are matched in their order. */
struct matching {
	uint32_t *partners; /* by old index: 1 + the new one, or 0 */
	bool *is_taken;	    /* by new index */
};

static struct matching match_members(const struct step *step)
{
	const struct member *old = graph_members(&step->old_side->graph, step->old);
	const struct member *new = graph_members(&step->new_side->graph, step->new);
	const struct matching matching = {NEW(uint32_t, step->old->count),
					  NEW(bool, step->new->count)};
	SCOPED uint32_t *same_name = NEW(uint32_t, step->new->count);
	struct map *names = &step->comparison->names;

	map_clear(names);
	for (uint32_t i = step->new->count; i-- > 0;) {
		uint32_t *first = map_at(names, new[i].name);

		same_name[i] = *first;
		*first = i + 1;
	}
	for (uint32_t i = 0; i < step->old->count; i++) {
		uint32_t *first = map_at(names, old[i].name);

		if (!*first)
			continue;
		matching.partners[i] = *first;
		matching.is_taken[*first - 1] = true;
		*first = same_name[*first - 1];
	}
	return matching;
}

static void compare_enumerators(const struct step *step, struct matching matching)
{
	const struct member *old = graph_members(&step->old_side->graph, step->old);
	const struct member *new = graph_members(&step->new_side->graph, step->new);
	/* Older producers of BTF do not say that an enum is signed. */
	const uint64_t mask = MAX(step->old->size, step->new->size) > 4 ? UINT64_MAX : UINT32_MAX;

	for (uint32_t i = 0; i < step->old->count; i++) {
		struct change change = {CHANGE_VALUE, old[i].name, i + 1, {old[i].value}, 0, {0}};

		if (matching.partners[i]) {
			if ((old[i].value ^ new[matching.partners[i] - 1].value) & mask)
				compare_numbers(step, change, old[i].value,
						new[matching.partners[i] - 1].value);
		} else {
			change.kind = CHANGE_ENUMERATOR_REMOVED;
			add_change(step, change);
		}
	}
	for (uint32_t i = 0; i < step->new->count; i++)
		if (!matching.is_taken[i])
			add_change(step, (struct change){CHANGE_ENUMERATOR_ADDED,
							 new[i].name,
							 i + 1,
							 {0, new[i].value},
							 0,
							 {0}});
}

/* A member that gave way to another of its type, in the same place, was renamed. */
static void match_renamed(const struct step *step, struct matching matching)
{
	for (uint32_t i = 0, next = 0; i < step->old->count; i++) {
		if (!matching.partners[i] && next < step->new->count && !matching.is_taken[next]) {
			const struct field old = types_field(step->old_side, step->old, i);
			const struct field new = types_field(step->new_side, step->new, next);

			if (old.offset == new.offset &&
			    old.name &&new.name &&signs_agree(step->comparison, old.type,
							      new.type)) {
				matching.partners[i] = next + 1;
				matching.is_taken[next] = true;
			}
		}
		next = matching.partners[i] ? matching.partners[i] : next;
	}
}

static void compare_fields(const struct step *step, uint32_t position, const struct field *old,
			   const struct field *new)
{
	/* Where one side kept an enum and lost its width, the other has the width and no enum. */
	const bool is_incomparable =
		old->is_bit_field && new->is_bit_field && old->is_guess != new->is_guess;
	struct change change = {.kind = CHANGE_NAME, .name = old->name, .position = position};

	compare_numbers(step, change, old->name, new->name);
	change.kind = CHANGE_TYPE;
	if (!is_incomparable)
		compare_references(step, change, old->type, new->type);
	change.kind = CHANGE_WIDTH;
	if (!old->is_guess && !new->is_guess)
		compare_numbers(step, change, old->is_bit_field ? old->bits : 0,
				new->is_bit_field ? new->bits : 0);
	change.kind = CHANGE_OFFSET;
	compare_numbers(step, change, old->offset, new->offset);
}

/* The position of the first member that changed its size, if nothing else explains the changes. */
static uint32_t find_cause(const struct step *step, struct matching matching)
{
	const struct comparison *comparison = step->comparison;
	uint32_t cause = 0;

	for (uint32_t i = comparison->pairs.items[step->pair].first_change;
	     i < comparison->changes.count; i++)
		if (comparison->changes.items[i].kind != CHANGE_SIZE &&
		    comparison->changes.items[i].kind != CHANGE_OFFSET)
			return 0;
	for (uint32_t i = 0; i < step->old->count; i++) {
		if (matching.partners[i] != i + 1)
			return 0;
		const struct field old = types_field(step->old_side, step->old, i);
		const struct field new = types_field(step->new_side, step->new, i);

		if (!cause && old.bits && new.bits &&old.bits != new.bits)
			cause = i + 1;
		if (!cause && old.offset != new.offset)
			return 0;
	}
	return cause;
}

static void add_lone_member(const struct step *step, enum change_kind kind, uint32_t index)
{
	const struct field field = kind == CHANGE_MEMBER_ADDED
					   ? types_field(step->new_side, step->new, index)
					   : types_field(step->old_side, step->old, index);

	add_change(
		step,
		(struct change){
			kind, field.name, index + 1, {field.type, field.type}, field.offset, {0}});
}

/* Changes are listed in the members' order, so that the first is where the two part ways. */
static void compare_members(const struct step *step, struct matching matching)
{
	uint32_t passed = 0;

	match_renamed(step, matching);
	for (uint32_t i = 0; i <= step->old->count; i++) {
		const uint32_t partner =
			i < step->old->count ? matching.partners[i] : step->new->count;

		for (; passed < partner; passed++)
			if (!matching.is_taken[passed])
				add_lone_member(step, CHANGE_MEMBER_ADDED, passed);
		if (i == step->old->count)
			break;
		if (partner) {
			const struct field old = types_field(step->old_side, step->old, i);
			const struct field new =
				types_field(step->new_side, step->new, partner - 1);

			compare_fields(step, i + 1, &old, &new);
		} else {
			add_lone_member(step, CHANGE_MEMBER_REMOVED, i);
		}
	}
}

static uint8_t tag_kind(const struct type *type)
{
	return type->kind == KIND_FORWARD ? type->encoding : type->kind;
}

static bool states_tag_kind(const struct types *types, const struct type *type)
{
	return type->kind != KIND_FORWARD || !types->format->dialect.forwards_lack_kind;
}

static void compare_tagged(const struct step *step)
{
	if (states_tag_kind(step->old_side, step->old) &&
	    states_tag_kind(step->new_side, step->new))
		compare_numbers(step, (struct change){.kind = CHANGE_KIND}, tag_kind(step->old),
				tag_kind(step->new));
	if (type_is_declaration(step->old) || type_is_declaration(step->new) ||
	    (step->old->kind == KIND_ENUM) != (step->new->kind == KIND_ENUM))
		return;
	const struct matching matching = match_members(step);

	(step->old->kind == KIND_ENUM ? compare_enumerators : compare_members)(step, matching);
	compare_numbers(step, (struct change){.kind = CHANGE_SIZE}, step->old->size,
			step->new->size);
	if (step->old->kind != KIND_ENUM)
		step->comparison->pairs.items[step->pair].cause = find_cause(step, matching);
	free(matching.partners);
	free(matching.is_taken);
}

/* ---- Other kinds ---- */

static void compare_functions(const struct step *step)
{
	const struct member *old = graph_members(&step->old_side->graph, step->old);
	const struct member *new = graph_members(&step->new_side->graph, step->new);

	compare_references(step, (struct change){.kind = CHANGE_RESULT}, step->old->ref,
			   step->new->ref);
	for (uint32_t i = 0; i < MAX(step->old->count, step->new->count); i++) {
		struct change change = {.kind = CHANGE_PARAMETER, .position = i + 1};

		if (i < step->old->count && i < step->new->count) {
			compare_references(step, change, old[i].type, new[i].type);
			continue;
		}
		if (i < step->old->count) {
			change.kind = CHANGE_PARAMETER_REMOVED;
			change.values[SIDE_OLD] = old[i].type;
		} else {
			change.kind = CHANGE_PARAMETER_ADDED;
			change.values[SIDE_NEW] = new[i].type;
		}
		add_change(step, change);
	}
	compare_numbers(step, (struct change){.kind = CHANGE_VARIADIC},
			!!(step->old->flags & TYPE_VARIADIC), !!(step->new->flags &TYPE_VARIADIC));
}

/* Producers disagree about an integer's other flags, and about everything for void. */
static void compare_base_types(const struct step *step)
{
	const uint8_t mask = step->old->kind == KIND_INTEGER ? INTEGER_SIGNED : UINT8_MAX;

	if (!step->old->bits && !step->new->bits)
		return;
	if (!((step->old->flags | step->new->flags) & TYPE_BIT_FIELD))
		compare_numbers(step, (struct change){.kind = CHANGE_SIZE}, step->old->size,
				step->new->size);
	compare_numbers(step, (struct change){.kind = CHANGE_ENCODING}, step->old->encoding & mask,
			step->new->encoding &mask);
}

static void compare_types(const struct step *step, type_id old, type_id new)
{
	const struct change retyped = {.kind = CHANGE_TYPE};
	const uint8_t kind = step->old->kind;

	if (kind == KIND_FUNCTION && step->new->kind == KIND_FUNCTION)
		compare_functions(step);
	else if (!signs_agree(step->comparison, old, new) || kind_is_qualifier(kind) ||
		 kind_is_qualifier(step->new->kind))
		compare_references(step, retyped, old, new);
	else if (kind_has_tag(kind) || kind == KIND_FORWARD)
		compare_tagged(step);
	else if (kind_is_base(kind))
		compare_base_types(step);
	else if (kind == KIND_TYPEDEF)
		compare_references(step, retyped, step->old->ref, step->new->ref);
	else if (kind != KIND_UNKNOWN)
		add_link(step, step->old->ref, step->new->ref, NO_NAME);
}

static void expand(struct comparison *comparison, uint32_t index)
{
	struct pair *pair = &comparison->pairs.items[index];
	const struct step step = {
		.comparison = comparison,
		.pair = index,
		.old_side = comparison->sides[SIDE_OLD],
		.new_side = comparison->sides[SIDE_NEW],
		.old = types_get(comparison->sides[SIDE_OLD], pair->types[SIDE_OLD]),
		.new = types_get(comparison->sides[SIDE_NEW], pair->types[SIDE_NEW]),
	};

	pair->first_link = comparison->links.count;
	pair->first_change = comparison->changes.count;
	compare_types(&step, pair->types[SIDE_OLD], pair->types[SIDE_NEW]);
	pair = &comparison->pairs.items[index];
	pair->link_count = comparison->links.count - pair->first_link;
	pair->change_count = comparison->changes.count - pair->first_change;
	comparison->work += 1 + (uint64_t)step.old->count + step.new->count;
}

static bool differs_at_once(const struct comparison *comparison, const struct pair *pair)
{
	for (uint32_t i = 0; i < pair->link_count; i++)
		if (comparison_pair(comparison, comparison->links.items[pair->first_link + i].to)
			    ->differs)
			return true;
	return pair->change_count;
}

/* Earlier pairs are settled: all that they reach was compared along with them. */
static void spread_differences(struct comparison *comparison, uint32_t first_new)
{
	struct pair *pairs = comparison->pairs.items;
	SCOPED index_list pending = {0};

	for (uint32_t i = first_new; i < comparison->pairs.count; i++) {
		pairs[i].differs = differs_at_once(comparison, &pairs[i]);
		if (pairs[i].differs)
			vec_push(&pending, i);
	}
	while (pending.count) {
		for (uint32_t at = pairs[vec_pop(&pending)].first_referrer; at;
		     at = comparison->links.items[at].next_referrer) {
			const uint32_t referrer = comparison->links.items[at].from;

			if (!pairs[referrer].differs)
				vec_push(&pending, referrer);
			pairs[referrer].differs = true;
		}
	}
}

uint32_t compare(struct comparison *comparison, type_id old, type_id new)
{
	const uint32_t first_new = comparison->pairs.count;
	const uint32_t root = find_pair(comparison, old, new);

	comparison->work++;
	for (uint32_t i = first_new;
	     i < comparison->pairs.count && comparison->work < comparison->work_limit; i++)
		expand(comparison, i);
	spread_differences(comparison, first_new);
	return root;
}

bool comparison_check(const struct comparison *comparison, struct error *err)
{
	return comparison->work < comparison->work_limit ||
	       error_set(err,
			 "the types are too tangled to compare: each matches many others in part");
}

void comparison_init(struct comparison *comparison, const struct types *old,
		     const struct types *new, bool ignores_integer_names)
{
	*comparison = (struct comparison){.sides = {old, new},
					  .ignores_integer_names = ignores_integer_names,
					  .work_limit = LEAST_WORK};
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct types *types = comparison->sides[side];

		comparison->work_limit +=
			WORK_PER_ITEM * ((uint64_t)types->graph.types.count +
					 types->graph.members.count + types->symbols.count);
	}
	vec_reset(&comparison->pairs, 1);
	vec_reset(&comparison->links, 1);
	comparison_survey(comparison);
}

void comparison_free(struct comparison *comparison)
{
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		free(comparison->facts[side].cores);
		free(comparison->facts[side].spellings);
		free(comparison->facts[side].hashes);
	}
	vec_free(&comparison->pairs);
	vec_free(&comparison->links);
	vec_free(&comparison->changes);
	map_free(&comparison->known);
	map_free(&comparison->names);
}
