#include "inspect/abi/judge.h"

subject_id judge_add(struct judge *judge, enum topic topic, const char *keyword, string_id name)
{
	vec_push(&judge->subjects,
		 {.topic = topic, .keyword = keyword, .name = name, .short_name = name});
	return judge->subjects.count - 1;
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

void judge_run(struct judge *judge, const struct interface sides[BOTH], const struct policy *policy)
{
	*judge = (struct judge){.sides = {&sides[BEFORE], &sides[AFTER]},
				.policy = policy,
				.strings = sides->strings,
				.knows = sides[BEFORE].knows & sides[AFTER].knows,
				.symbol_count = sides[BEFORE].exports.count};
	for (int side = 0; side < BOTH; side++)
		judge->spellers[side] =
			(struct speller){.graph = &sides[side].graph, .strings = judge->strings};
	vec_extend(&judge->subjects, 1);
	judge_exports(judge);
	for (uint32_t i = 0; i < judge->pending.count; i++) {
		const subject_id id = judge->pending.items[i];
		const struct type *type =
			interface_type(&sides[BEFORE], judge_subject(judge, id)->types[BEFORE]);

		(type->kind == KIND_ENUM ? judge_enum : judge_record)(judge, id);
	}
}

void judge_free(struct judge *judge)
{
	EACH (subject, &judge->subjects) {
		vec_free(&subject->remarks);
		vec_free(&subject->users);
	}
	vec_free(&judge->subjects);
	vec_free(&judge->pending);
	map_free(&judge->pairs);
	map_free(&judge->signatures);
	for (int side = 0; side < BOTH; side++)
		speller_free(&judge->spellers[side]);
}
