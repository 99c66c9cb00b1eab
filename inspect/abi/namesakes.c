/*
 * Types that no use pairs up. Where a symbol's unit only declares a tag, it may mean any of the
 * library's definitions, its *namesakes*:
 *
 *	entry.c	struct config;  int limit(struct config *);
 *	a.c	struct config { int verbose, limit; };
 *	b.c	struct config { char separator; };
 *
 * Each in OLD is given a partner in NEW: one that is alike in depth, or else on the surface, or
 * else any that is left. If the definitions differ, a change to one is in doubt. It may be a
 * break, or of no concern to clients, and so it is reported as not judged.
 */
#include "common/base/hash.h"
#include "inspect/abi/judge.h"

static void pair_alike(struct judge *judge, int depth, bool *is_taken)
{
	const struct graph *old = &judge->sides[BEFORE]->graph, *new = &judge->sides[AFTER]->graph;
	SCOPED uint64_t *old_digests = graph_digests(old, depth);
	SCOPED uint64_t *new_digests = graph_digests(new, depth);
	SCOPED type_id *next = NEW(type_id, new->types.count);
	SCOPED struct map first = {0};

	for (type_id id = new->types.count; id-- > 1;) {
		if (is_taken[id] || !type_is_definition(graph_type(new, id)))
			continue;
		type_id *chain =
			map_at(&first, new_digests[id] + type_name_key(graph_type(new, id)));

		next[id] = *chain;
		*chain = id;
	}
	for (type_id id = 1; id < old->types.count; id++) {
		if (judge->partners[id] || !type_is_definition(graph_type(old, id)))
			continue;
		type_id *chain =
			map_at(&first, old_digests[id] + type_name_key(graph_type(old, id)));

		is_taken[judge->partners[id] = *chain] = true;
		*chain = next[*chain] || depth < 0 ? next[*chain] : *chain;
	}
}

static type_id partner_of(struct judge *judge, type_id old)
{
	static const int depths[] = {8, 0, -1};

	if (!judge->partners) {
		SCOPED bool *is_taken = NEW(bool, judge->sides[AFTER]->graph.types.count);

		judge->partners = NEW(type_id, judge->sides[BEFORE]->graph.types.count);
		for (size_t i = 0; i < COUNT_OF(depths); i++)
			pair_alike(judge, depths[i], is_taken);
	}
	return judge->partners[old];
}

static bool definitions_differ(const struct interface *side, type_id first)
{
	for (type_id id = first; side->next_definition[id]; id = side->next_definition[id])
		if (type_digest(&side->graph, interface_type(side, id)) !=
		    type_digest(&side->graph, interface_type(side, side->next_definition[id])))
			return true;
	return false;
}

bool judge_namesakes(struct judge *judge, subject_id id, bool may_doubt)
{
	const struct interface *old = judge->sides[BEFORE], *new = judge->sides[AFTER];
	const type_id own = judge_subject(judge, id)->types[BEFORE];
	const bool is_declared = type_is_declaration(interface_type(old, own));
	const bool is_erased =
		!*type_keyword(interface_type(new, judge_subject(judge, id)->types[AFTER]));
	const uint64_t key = type_name_key(interface_type(old, own));
	const type_id first = is_declared ? map_get(&old->definitions, key) : own;
	const type_id first_new = map_get(&new->definitions, key);

	if (!may_doubt &&
	    ((is_declared && definitions_differ(old, first)) || definitions_differ(new, first_new)))
		return false;
	account_cover(judge, own, id);
	if (!first && policy_headers_define(judge->policy, interface_type(old, own)))
		judge_remark(judge, id, GRADE_UNKNOWN, NO_NAME,
			     "the headers define it, but the old file only declares it");
	else if (!first)
		judge_subject(judge, id)->outcome = OUTCOME_UNDESCRIBED;
	for (type_id each = first; each;
	     each = is_declared ? old->next_definition[each] : NO_TYPE) {
		if (policy_is_private(judge->policy, old, each))
			account_cover(judge, each, HIDDEN_SUBJECT);
		else if (first_new && partner_of(judge, each))
			judge_pair_types(judge, id, each, partner_of(judge, each));
		else if (!first_new && !is_erased)
			judge_remark(judge, id, GRADE_UNKNOWN, NO_NAME,
				     "the new file only declares it");
	}
	return true;
}

/* ---- Enums that only the headers offer ---- */

/* From the best way to know an enum again to the worst. */
static uint64_t enum_key(const struct interface *side, const struct type *type, uint32_t index,
			 int way)
{
	const string_id enumerator = graph_members(&side->graph, type)[index].name;

	return way == 0 ? type_digest(&side->graph, type)
			: map_pair(way == 1 ? type->name : NO_NAME, enumerator);
}

static void index_enum(struct map *index, const struct interface *side, type_id id)
{
	const struct type *type = interface_bare(side, id);

	for (int way = 0; type->kind == KIND_ENUM && way < 3; way++)
		for (uint32_t i = 0; i < (way ? type->count : !!type->count); i++)
			*map_at(index, enum_key(side, type, i, way)) =
				layout_base(&side->layout, id);
}

void judge_public_enums(struct judge *judge)
{
	const struct interface *old = judge->sides[BEFORE], *new = judge->sides[AFTER];
	SCOPED struct map index = {0}, names = {0};
	const bool takes_all = old->public_enums.count && new->public_enums.count == 0;

	EACH (id, &new->public_enums)
		index_enum(&index, new, *id);
	for (type_id id = 1; takes_all && id < new->graph.types.count; id++)
		index_enum(&index, new, id);
	EACH (id, &old->public_enums)
		if (interface_type(old, *id)->name)
			*map_at(&names, layout_base(&old->layout, *id)) = *id;
	EACH (each, &old->public_enums) {
		const type_id own = layout_base(&old->layout, *each);
		const struct type *named = interface_type(old, map_get(&names, own));
		const struct type *type = interface_type(old, own);
		type_id found = NO_TYPE;

		if (judge->keepers[own] || type->kind != KIND_ENUM || !type->count ||
		    policy_names_opaque(judge->policy, named))
			continue;
		for (int way = 0; way < 3; way++)
			for (uint32_t i = 0; !found && i < (way ? type->count : 1); i++)
				found = map_get(&index, enum_key(old, type, i, way));
		const subject_id id = judge_add(
			judge, TOPIC_TYPE, named->kind == KIND_TYPEDEF ? "typedef " : "enum ",
			named->name ? named->name : graph_members(&old->graph, type)->name);

		judge_subject(judge, id)->types[BEFORE] = own;
		judge_subject(judge, id)->types[AFTER] = found;
		account_cover(judge, own, id);
		if (found) {
			judge_enum(judge, id);
			continue;
		}
		account_keep(judge, own, id);
		judge_subject(judge, id)->outcome = OUTCOME_UNDESCRIBED;
		judge_remark(judge, id, GRADE_UNKNOWN, NO_NAME, "the new file does not use it");
	}
}
