#include "inspect/abi/report.h"

#include "common/base/text.h"

enum { BATCH = 64 };

struct reporter {
	struct abi_report *report;
	struct judge *judge;
	struct policy *policy;
	struct map alike; /* the text of a finding, to 1 + its index */
	struct subject_state {
		uint64_t reaches; /* a bit for each finding of the batch */
		uint32_t home;	  /* 1 + the index of the finding with its breaks */
		bool is_queued, is_asked, is_accepted;
	} * states;
};

static bool is_accepted(const struct reporter *reporter, const struct judged *subject,
			const struct remark *remark)
{
	return policy_accepts(reporter->policy,
			      &(struct change_name){subject->topic, subject->keyword, subject->name,
						    subject->short_name, subject->library,
						    remark->part, remark->is_growth});
}

static bool fails(enum grade grade)
{
	return grade == GRADE_BREAK || grade == GRADE_UNKNOWN;
}

/* ---- The symbols that a change affects ---- */

static int compare_indexes(const void *a, const void *b)
{
	return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

static void reach(struct reporter *reporter, subject_id id, uint64_t findings, index_list *queue,
		  index_list *met)
{
	struct subject_state *state = &reporter->states[id];

	if (!(findings & ~state->reaches))
		return;
	if (!state->reaches)
		vec_push(met, id);
	if (!state->is_queued)
		vec_push(queue, id);
	state->reaches |= findings;
	state->is_queued = true;
}

/* Lists the symbols among `met` in those of the batch's findings that are `wanted`. */
static void list_symbols(struct reporter *reporter, struct abi_finding *batch,
			 const index_list *met, uint64_t wanted, uint64_t failing)
{
	EACH (id, met) {
		const struct judged *subject = judge_subject(reporter->judge, *id);
		struct subject_state *state = &reporter->states[*id];

		if (subject->topic != TOPIC_SYMBOL)
			continue;
		if ((state->reaches & failing) && !state->is_asked) {
			state->is_asked = true;
			state->is_accepted = is_accepted(reporter, subject, &(struct remark){0});
		}
		for (uint64_t rest = state->reaches & wanted & ~(state->is_accepted ? failing : 0);
		     rest; rest &= rest - 1) {
			struct abi_finding *finding = &batch[__builtin_ctzll(rest)];

			if (finding->symbol_count++ < reporter->report->max_symbols)
				vec_push(&finding->symbols, subject->name);
		}
	}
}

/*
 * In a kernel nearly every symbol reaches nearly every type, so one search from the types to their
 * users serves 64 findings, as bits. A change that only accepted symbols reach is accepted too.
 */
static void find_symbols(struct reporter *reporter, struct abi_finding *batch, uint32_t count)
{
	SCOPED index_list queue = {0}, met = {0};
	uint64_t failing = 0, unlisted = 0;

	for (uint32_t i = 0; i < count; i++) {
		failing |= (uint64_t)fails(batch[i].grade) << i;
		EACH (id, &batch[i].subjects)
			reach(reporter, *id, (uint64_t)(batch[i].topic != TOPIC_SYMBOL) << i,
			      &queue, &met);
	}
	for (uint32_t i = 0; i < queue.count; i++) {
		const subject_id id = queue.items[i];

		reporter->states[id].is_queued = false;
		EACH (user, &judge_subject(reporter->judge, id)->users)
			reach(reporter, *user, reporter->states[id].reaches, &queue, &met);
	}
	vec_sort(&met, compare_indexes); /* exports were added in the order of their names */
	list_symbols(reporter, batch, &met, UINT64_MAX, failing);
	for (uint32_t i = 0; i < count; i++)
		unlisted |= (uint64_t)!batch[i].symbol_count << i;
	list_symbols(reporter, batch, &met, unlisted, 0);
	for (uint32_t i = 0; i < count; i++)
		if ((unlisted >> i & 1) && batch[i].symbol_count)
			batch[i].grade = GRADE_ACCEPTED;
	EACH (id, &met)
		reporter->states[*id].reaches = 0;
}

/* ---- Findings ---- */

/* Returns 1 + the index of the finding with the subject's remarks of that grade, or 0. */
static uint32_t add_finding(struct reporter *reporter, subject_id id, enum grade grade)
{
	const struct judged *subject = judge_subject(reporter->judge, id);
	const struct strings *strings = reporter->judge->strings;
	struct abi_finding finding = {.grade = grade,
				      .topic = subject->topic,
				      .keyword = subject->keyword,
				      .name = string_text(strings, subject->name),
				      .library = string_text(strings, subject->library)};
	SCOPED struct buffer key = {0};

	EACH (remark, &subject->remarks)
		if (remark->grade == grade &&
		    (!finding.changes.count || *vec_last(&finding.changes) != remark->text))
			vec_push(&finding.changes, remark->text);
	if (!finding.changes.count)
		return 0;
	buffer_u32(&key, grade);
	buffer_u32(&key, subject->name);
	buffer_u32(&key, subject->library);
	text_append(&key, subject->keyword);
	buffer_append(&key, finding.changes.items, finding.changes.count * sizeof(string_id));
	uint32_t *known = map_at(&reporter->alike, intern(&strings->pool, key.data, key.size));

	if (*known) {
		vec_free(&finding.changes);
	} else {
		vec_push(&reporter->report->findings, finding);
		*known = reporter->report->findings.count;
	}
	vec_push(&reporter->report->findings.items[*known - 1].subjects, id);
	return *known;
}

static void add_findings(struct reporter *reporter, subject_id id)
{
	struct judged *subject = judge_subject(reporter->judge, id);

	EACH (remark, &subject->remarks)
		if (fails(remark->grade) && is_accepted(reporter, subject, remark))
			remark->grade = GRADE_ACCEPTED;
	for (enum grade grade = 0; subject->remarks.count && grade < GRADE_COUNT; grade++) {
		const uint32_t place = add_finding(reporter, id, grade);

		if (!reporter->states[id].home && (grade == GRADE_BREAK || grade == GRADE_ACCEPTED))
			reporter->states[id].home = place;
	}
}

/* Causes are held by value, so their chain ends. */
static void add_follower(const struct reporter *reporter, const struct judged *subject)
{
	const struct judge *judge = reporter->judge;
	subject_id root = subject->cause;

	while (judge_subject(judge, root)->cause)
		root = judge_subject(judge, root)->cause;
	EACH (remark, &subject->remarks)
		if (remark->grade == GRADE_FOLLOWS && reporter->states[root].home)
			vec_push(&reporter->report->findings.items[reporter->states[root].home - 1]
					  .followers,
				 text_intern(judge->strings, "%s%s: %s", subject->keyword,
					     text_shown(judge->strings, subject->name),
					     string_text(judge->strings, remark->text)));
}

static int compare_findings(const void *first, const void *second)
{
	const struct abi_finding *a = first, *b = second;

	if (a->grade != b->grade)
		return ORDER(a->grade, b->grade);
	if (a->topic != b->topic)
		return ORDER(a->topic, b->topic);
	const int order = strcmp(a->name, b->name);

	return order ? order : ORDER(a->subjects.items[0], b->subjects.items[0]);
}

static void add_up(struct abi_report *report, struct judge *judge)
{
	EACH (finding, &report->findings) {
		report->counts[finding->grade]++;
		EACH (id, &finding->subjects) {
			enum outcome *outcome = &judge_subject(judge, *id)->outcome;

			if (finding->grade == GRADE_UNKNOWN || finding->grade == GRADE_ACCEPTED)
				*outcome = MAX(*outcome, finding->grade == GRADE_UNKNOWN
								 ? OUTCOME_UNJUDGED
								 : OUTCOME_HIDDEN);
		}
	}
	EACH (subject, &judge->subjects) {
		report->symbols[subject->outcome] += subject->symbol_count;
		report->types[subject->outcome] += subject->type_count;
		report->is_incomplete |= subject->outcome == OUTCOME_UNJUDGED;
	}
}

void abi_report_make(struct abi_report *report, struct judge *judge, struct policy *policy,
		     uint32_t max_symbols)
{
	SCOPED struct subject_state *states = NEW(struct subject_state, judge->subjects.count);
	struct reporter reporter = {
		.report = report, .judge = judge, .policy = policy, .states = states};

	*report = (struct abi_report){.judge = judge, .max_symbols = max_symbols};
	for (subject_id id = 1; id < judge->subjects.count; id++)
		add_findings(&reporter, id);
	EACH (subject, &judge->subjects)
		if (subject->cause)
			add_follower(&reporter, subject);
	for (uint32_t i = 0; i < report->findings.count; i += BATCH)
		find_symbols(&reporter, &report->findings.items[i],
			     MIN(report->findings.count - i, (uint32_t)BATCH));
	add_up(report, judge);
	vec_sort(&report->findings, compare_findings);
	map_free(&reporter.alike);
}

void abi_report_free(struct abi_report *report)
{
	EACH (finding, &report->findings) {
		vec_free(&finding->subjects);
		vec_free(&finding->changes);
		vec_free(&finding->followers);
		vec_free(&finding->symbols);
	}
	vec_free(&report->findings);
}
