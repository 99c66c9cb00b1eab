#include "inspect/diff/diff.h"

/* Variants that are tried as a partner whatever the cost; more are while guesses are affordable. */
enum { SURE_TRIES = 2, MAX_CANDIDATES = 32 };

struct run {
	struct item *items;
	uint32_t count;
};

/* All that one name stands for. */
struct group {
	struct diff *diff;
	const struct diff_options *options;
	struct run defined[SIDE_COUNT];
	const struct item *declared[SIDE_COUNT]; /* a forward, or NULL */
};

static uint32_t compare_items(const struct group *group, const struct item *a, const struct item *b)
{
	const bool is_old = a->side == SIDE_OLD;

	return compare(&group->diff->comparison, (is_old ? a : b)->type, (is_old ? b : a)->type);
}

static const struct pair *pair_at(const struct group *group, uint32_t index)
{
	return comparison_pair(&group->diff->comparison, index);
}

static bool is_selected(const struct group *group, const struct item *item)
{
	return group->diff->sides[item->side]->dicts.items[item->dict].is_selected;
}

static void add_changed(const struct group *group, struct item item, uint32_t pair)
{
	item.pair = pair;
	if (pair_at(group, pair)->differs)
		vec_push(&group->diff->mismatches, {.item = item, .fate = FATE_CHANGED});
}

/* Which base types a file lists depends on its dialect: for array indexes, under bit-fields. */
static void add_lone(const struct group *group, const struct item *item)
{
	const struct type *type = types_get(group->diff->sides[item->side], item->type);
	const bool is_added = item->side == SIDE_NEW;

	/* BTF lists one function of each name, where CTF lists all. */
	if (subject_of(item->category) != SUBJECT_TYPES && group->defined[!item->side].count &&
	    diff_is_across_formats(&group->diff->comparison))
		return;
	if ((item->category == CATEGORY_ORDINARY && kind_is_base(type->kind)) ||
	    !is_selected(group, item) || (is_added && group->options->ignores_additions))
		return;
	vec_push(&group->diff->mismatches, {.item = *item,
					    .fate = is_added ? FATE_ADDED : FATE_REMOVED,
					    .is_variant = group->defined[!item->side].count,
					    .is_declared = group->declared[!item->side] &&
							   !group->defined[!item->side].count});
}

/* Marks each of a side's definitions that has an equal, and that equal. Both are in hash order. */
static void find_equals(const struct group *group, enum side side)
{
	const struct run own = group->defined[side], others = group->defined[!side];
	uint32_t start = 0;

	for (struct item *item = own.items; item < own.items + own.count; item++) {
		while (start < others.count && others.items[start].hash < item->hash)
			start++;
		for (uint32_t tries = 0; tries < others.count && !item->pair; tries++) {
			struct item *other = &others.items[(start + tries) % others.count];

			if (tries >= SURE_TRIES && !comparison_can_guess(&group->diff->comparison))
				break;
			const uint32_t pair = compare_items(group, item, other);

			if (!pair_at(group, pair)->differs)
				item->pair = other->pair = pair;
		}
	}
}

/* Leaves at the front of a run the items that have no equal, without repeats. Returns how many. */
static uint32_t keep_unequalled(struct run run)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < run.count; i++)
		if (!run.items[i].pair &&
		    (!count || run.items[count - 1].hash != run.items[i].hash))
			run.items[count++] = run.items[i];
	return count;
}

/* Moves the candidate that is most like `item` to the front. Returns their pair. */
static uint32_t choose_partner(const struct group *group, const struct item *item,
			       struct run candidates)
{
	uint32_t best = compare_items(group, item, &candidates.items[0]);

	for (uint32_t i = 1; i < MIN(candidates.count, (uint32_t)MAX_CANDIDATES); i++) {
		if (!pair_at(group, best)->change_count && candidates.items[0].hash == item->hash)
			break;
		if (!comparison_can_guess(&group->diff->comparison))
			break;
		const struct item candidate = candidates.items[i];
		const uint32_t pair = compare_items(group, item, &candidate);

		if (pair_at(group, pair)->change_count < pair_at(group, best)->change_count ||
		    (!pair_at(group, pair)->change_count && candidate.hash == item->hash)) {
			best = pair;
			candidates.items[i] = candidates.items[0];
			candidates.items[0] = candidate;
		}
	}
	return best;
}

static void match_definitions(const struct group *group)
{
	struct run left[SIDE_COUNT];

	for (enum side side = 0; side < SIDE_COUNT; side++)
		find_equals(group, side);
	for (enum side side = 0; side < SIDE_COUNT; side++)
		left[side] = (struct run){group->defined[side].items,
					  keep_unequalled(group->defined[side])};
	const uint32_t paired = MIN(left[SIDE_OLD].count, left[SIDE_NEW].count);

	for (uint32_t i = 0; i < paired; i++) {
		const struct item *old = &left[SIDE_OLD].items[i];
		const struct run candidates = {left[SIDE_NEW].items + i, left[SIDE_NEW].count - i};
		const uint32_t pair = choose_partner(group, old, candidates);

		if (is_selected(group, old) || is_selected(group, candidates.items))
			add_changed(group, *old, pair);
	}
	for (enum side side = 0; side < SIDE_COUNT; side++)
		for (uint32_t i = paired; i < left[side].count; i++)
			add_lone(group, &left[side].items[i]);
}

static void match_declarations(const struct group *group)
{
	const struct item *old = group->declared[SIDE_OLD], *new = group->declared[SIDE_NEW];

	if (old && new != NULL && is_selected(group, old))
		add_changed(group, *old, compare_items(group, old, new));
	else if (old ? !new : new != NULL)
		add_lone(group, old ? old : new);
}

static void match_group(struct diff *diff, const struct diff_options *options, struct run all)
{
	struct group group = {.diff = diff, .options = options};

	for (struct item *item = all.items; item < all.items + all.count; item++) {
		struct run *defined = &group.defined[item->side];

		if (item->is_declaration && !group.declared[item->side])
			group.declared[item->side] = item;
		else if (!item->is_declaration && !defined->count++)
			defined->items = item;
	}
	for (enum side side = 0; side < SIDE_COUNT; side++)
		if (!group.defined[side].count)
			group.defined[side].items = all.items;
	if (group.defined[SIDE_OLD].count || group.defined[SIDE_NEW].count)
		match_definitions(&group);
	else
		match_declarations(&group);
}

bool diff_run(struct diff *diff, struct types inputs[SIDE_COUNT],
	      const struct diff_options *options, struct error *err)
{
	catalog items = {0};

	*diff = (struct diff){.sides = {&inputs[SIDE_OLD], &inputs[SIDE_NEW]}};
	if (!types_settle_alike(&inputs[SIDE_OLD], &inputs[SIDE_NEW], err))
		return false;
	comparison_init(&diff->comparison, diff->sides[SIDE_OLD], diff->sides[SIDE_NEW],
			options->ignores_integer_names);
	const bool ok = diff_collect(&diff->comparison, options, &items, err);

	for (uint32_t first = 0, end; ok && first < items.count; first = end) {
		end = catalog_group_end(&items, first);
		match_group(diff, options, (struct run){&items.items[first], end - first});
	}
	vec_free(&items);
	return ok && (comparison_check(&diff->comparison, err) ||
		      error_wrap(err, "%s and %s", inputs[SIDE_OLD].path, inputs[SIDE_NEW].path));
}

void diff_free(struct diff *diff)
{
	comparison_free(&diff->comparison);
	vec_free(&diff->mismatches);
}
