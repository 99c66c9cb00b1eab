#include "inspect/abi/judge.h"

subject_id judge_add(struct judge *judge, enum topic topic, const char *keyword, string_id name)
{
	const string_id library = topic == TOPIC_TYPE ? NO_NAME : judge->library;

	vec_push(&judge->subjects, {topic, keyword, name, name, .library = library});
	return judge->subjects.count - 1;
}

subject_id judge_add_library(struct judge *judge, string_id name)
{
	return judge_add(judge, TOPIC_FILE, "library ", name);
}

void judge_link(struct judge *judge, subject_id user, subject_id used)
{
	index_list *users = &judge_subject(judge, used)->users;

	if (!users->count || *vec_last(users) != user)
		vec_push(users, user);
}

void judge_note(struct judge *judge, subject_id id, struct remark remark)
{
	vec_push(&judge_subject(judge, id)->remarks, remark);
}

/* ---- One library ---- */

static void judge_pending(struct judge *judge, bool may_doubt)
{
	for (uint32_t i = 0; i < judge->pending.count; i++) {
		const subject_id id = judge->pending.items[i];
		const type_id *types = judge_subject(judge, id)->types;
		const struct type *old = interface_type(judge->sides[BEFORE], types[BEFORE]);

		if (type_is_definition(old) &&
		    type_is_definition(interface_type(judge->sides[AFTER], types[AFTER])))
			(old->kind == KIND_ENUM ? judge_enum : judge_record)(judge, id);
		else if (!judge_namesakes(judge, id, may_doubt))
			vec_push(&judge->doubtful, id);
	}
	judge->pending.count = 0;
}

/* What can be said only once all the uses of a type are known. */
static void regrade(struct judge *judge, subject_id id, bool is_in_doubt)
{
	struct judged *subject = judge_subject(judge, id);
	bool is_lowered = false;

	EACH (remark, &subject->remarks) {
		if (remark->is_growth && subject->uses == USED_AS_ARM)
			remark->grade = GRADE_COMPATIBLE;
		remark->is_growth &= !(subject->uses & USED_BY_VALUE);
		if (is_in_doubt && remark->grade == GRADE_BREAK) {
			remark->grade = GRADE_UNKNOWN;
			is_lowered = true;
		}
	}
	if (is_lowered)
		judge_remark(judge, id, GRADE_UNKNOWN, NO_NAME,
			     "it is reached through a tag that has several definitions, so clients "
			     "may never see it");
}

static void judge_against(struct judge *judge, const struct interface *new, bool is_successor)
{
	const subject_id first = judge->subjects.count;

	judge->sides[AFTER] = new;
	judge->knows = judge->sides[BEFORE]->knows & new->knows;
	for (int side = 0; side < BOTH; side++)
		judge->spellers[side] = (struct speller){.graph = &judge->sides[side]->graph,
							 .strings = judge->strings};
	(is_successor ? judge_exports : judge_moved_exports)(judge);
	judge_pending(judge, false);
	if (is_successor)
		judge_public_enums(judge);
	const subject_id first_in_doubt = judge->subjects.count;

	while (judge->doubtful.count)
		vec_push(&judge->pending, vec_pop(&judge->doubtful));
	judge_pending(judge, true);
	for (subject_id id = first; id < judge->subjects.count; id++)
		regrade(judge, id, id >= first_in_doubt);
	for (int side = 0; side < BOTH; side++)
		speller_free(&judge->spellers[side]);
	map_clear(&judge->pairs);
	free(judge->partners);
	judge->partners = NULL;
}

/* A package may have several of one name, for other machines or as plug-ins. */
static const struct interface *find_library(const struct package *package, string_id name,
					    const struct interface *near)
{
	const struct interface *best = NULL;
	int best_score = 0;

	EACH (each, &package->libraries) {
		const int score = 1 + 2 * ((*each)->folder == near->folder) +
				  ((*each)->machine == near->machine);

		if ((*each)->name == name && score > best_score) {
			best = *each;
			best_score = score;
		}
	}
	return best;
}

/* The loader seeks a symbol in all the libraries that one needs, directly or not. */
static void judge_providers(struct judge *judge, const struct interface *successor)
{
	SCOPED VEC(const struct interface *) providers = {0};
	SCOPED struct map seen = {0};

	vec_push(&providers, successor);
	for (uint32_t i = 0; i < providers.count && (!i || judge->unbound_count); i++) {
		judge_against(judge, providers.items[i], i == 0);
		EACH (name, &providers.items[i]->needed) {
			const struct interface *needed =
				find_library(&judge->packages[AFTER], *name, successor);

			if (needed && !(*map_at(&seen, *name))++)
				vec_push(&providers, needed);
		}
	}
}

static void judge_library(struct judge *judge, const struct interface *old,
			  const struct interface *new)
{
	SCOPED subject_id *keepers = NEW(subject_id, old->graph.types.count);
	const bool is_missed = !new && (!judge->policy->wanted.count || old->exports.count ||
					map_get(&judge->policy->needed, old->name));
	const subject_id gone = is_missed ? judge_add_library(judge, old->name) : NO_SUBJECT;

	judge->keepers = keepers;
	judge->sides[BEFORE] = old;
	judge->library = old->folder ? old->name : NO_NAME;
	judge->first_export = judge->subjects.count;
	judge->unbound_count = 0;
	EACH (symbol, &old->exports) {
		const subject_id id = judge_add_export(judge, symbol);

		judge_subject(judge, id)->types[BEFORE] = symbol->type;
		judge_subject(judge, id)->symbol_count = 1;
		if (gone) {
			judge_link(judge, id, gone);
			account_cover(judge, symbol->type, gone);
		}
	}
	if (gone)
		judge_remark(judge, gone, GRADE_BREAK, NO_NAME, "removed");
	if (new)
		judge_providers(judge, new);
	account_close(judge);
	judge->library = NO_NAME;
}

/* ---- A package ---- */

static void demand_a_verdict(struct judge *judge)
{
	const subject_id end = judge->subjects.count;

	EACH (subject, &judge->subjects)
		if (subject->topic == TOPIC_SYMBOL && subject->symbol_count && !subject->is_untyped)
			return;
	const subject_id id = judge_add_library(judge, string_intern(judge->strings, "contents"));

	for (subject_id user = 1; user < end; user++)
		if (judge_subject(judge, user)->is_untyped)
			judge_link(judge, user, id);
	judge_remark(judge, id, GRADE_UNKNOWN, NO_NAME, "%s",
		     judge_subject(judge, id)->users.count ? "no symbol could be compared"
							   : "the old file exports nothing");
}

void judge_run(struct judge *judge, const struct package sides[BOTH], const struct policy *policy)
{
	const struct package *new = &sides[AFTER];
	const bool is_one = sides->libraries.count == 1 && new->libraries.count == 1 &&
			    !(sides->is_folder && new->is_folder);
	SCOPED struct map successors = {0};

	*judge = (struct judge){.packages = sides, .policy = policy, .strings = sides->strings};
	vec_extend(&judge->subjects, HIDDEN_SUBJECT + 1);
	judge_subject(judge, HIDDEN_SUBJECT)->outcome = OUTCOME_HIDDEN;
	EACH (old, &sides[BEFORE].libraries) {
		const struct interface *successor =
			is_one ? new->libraries.items[0] : find_library(new, (*old)->name, *old);

		/* The successor of a namesake does not stand in for it. */
		if (successor && !is_one && successor->folder != (*old)->folder &&
		    find_library(sides, (*old)->name, successor)->folder == successor->folder)
			successor = NULL;
		*map_at(&successors, (uintptr_t)successor) = true;
		judge_library(judge, *old, successor);
	}
	EACH (each, &new->libraries)
		if (!map_get(&successors, (uintptr_t)*each))
			judge_remark(judge, judge_add_library(judge, (*each)->name),
				     GRADE_COMPATIBLE, NO_NAME, "added");
	demand_a_verdict(judge);
}

void judge_free(struct judge *judge)
{
	EACH (subject, &judge->subjects) {
		vec_free(&subject->remarks);
		vec_free(&subject->users);
	}
	vec_free(&judge->subjects);
	vec_free(&judge->pending);
	vec_free(&judge->doubtful);
	vec_free(&judge->covers);
	map_free(&judge->pairs);
	map_free(&judge->signatures);
}
