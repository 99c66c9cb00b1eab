/*
 * The account. Each struct, union and enum that an export of OLD reaches must have a *keeper*: the
 * subject that answers for it, and whose outcome it shares. The rules name keepers as they go:
 *
 *	int f(struct a *, struct b *);		both are compared, so each has its own subject
 *	int g(struct c *);			if `g` is removed, that break answers for `c`
 *	int h(struct d *);			if `d` is opaque, it and all behind it are hidden
 *
 * This file then walks the types for itself, trusting no rule. One without a keeper was overlooked,
 * and is reported as not judged. So a gap in the rules fails the gate, where it would have passed.
 */
#include "inspect/abi/judge.h"

static subject_id add_overlooked(struct judge *judge, const struct type *type, subject_id user)
{
	const subject_id id = judge_add(judge, TOPIC_TYPE, type_keyword(type), type->name);

	judge_remark(judge, id, GRADE_UNKNOWN, NO_NAME, "no rule judged it; please report this");
	judge_link(judge, user, id);
	return id;
}

/* A cover stops at a type that has a keeper. The audit goes on, and counts. */
static void walk(struct judge *judge, struct cover start, bool *is_seen, bool is_audit)
{
	const struct graph *graph = &judge->sides[BEFORE]->graph;
	SCOPED index_list pending = {0};

	vec_push(&pending, start.type);
	while (pending.count) {
		const type_id id = vec_pop(&pending);
		const struct type *type = graph_type(graph, id);
		const bool is_counted = *type_keyword(type);
		subject_id *keeper = &judge->keepers[id];

		if (is_seen[id] || (*keeper && !is_audit && *keeper != start.subject))
			continue;
		is_seen[id] = true;
		if (is_counted && !*keeper)
			*keeper = is_audit ? add_overlooked(judge, type, start.subject)
					   : start.subject;
		if (is_counted && is_audit)
			judge_subject(judge, *keeper)->type_count++;
		for (uint32_t edge = 0; edge < type_edge_count(type); edge++)
			vec_push(&pending, *graph_edge(graph, id, edge));
	}
}

static bool fails(const struct judged *subject)
{
	EACH (remark, &subject->remarks)
		if (remark->grade != GRADE_COMPATIBLE)
			return true;
	return false;
}

void account_close(struct judge *judge)
{
	const struct interface *old = judge->sides[BEFORE];
	SCOPED bool *is_covered = NEW(bool, old->graph.types.count);
	SCOPED bool *is_audited = NEW(bool, old->graph.types.count);

	for (subject_id id = judge->first_export; id < judge->subjects.count; id++)
		if (fails(judge_subject(judge, id)))
			account_cover(judge, judge_subject(judge, id)->types[BEFORE], id);
	EACH (type, &old->unselected)
		account_cover(judge, *type, HIDDEN_SUBJECT);
	EACH (cover, &judge->covers)
		walk(judge, *cover, is_covered, false);
	for (uint32_t i = 0; i < old->exports.count; i++)
		walk(judge, (struct cover){old->exports.items[i].type, judge->first_export + i},
		     is_audited, true);
	EACH (cover, &judge->covers)
		walk(judge, *cover, is_audited, true);
	judge_subject(judge, HIDDEN_SUBJECT)->symbol_count += old->unselected.count;
	judge->covers.count = 0;
}
