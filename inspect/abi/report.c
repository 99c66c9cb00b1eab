#include "inspect/abi/report.h"

#include <fnmatch.h>

#include "common/base/text.h"

struct reporter {
	struct abi_report *report;
	struct judge *judge;
	struct policy *policy;
	struct map alike; /* the text of a finding, to 1 + its index */
	uint32_t *homes;  /* by subject: 1 + the index of the finding with its breaks */
	uint32_t *stamps; /* by subject: the latest search that met it */
	uint32_t stamp;
	index_list frontier;
};

/* ---- Suppressions ---- */

static bool glob_matches(const struct judge *judge, const char *glob, string_id name)
{
	return name && fnmatch(glob, string_text(judge->strings, name), 0) == 0;
}

/* `f@V1` also names `f@@V1`, since a version stops being the default as time goes by. */
static bool names_subject(const struct judge *judge, const char *glob, const struct judged *subject)
{
	const char *name = string_text(judge->strings, subject->name), *marks = strstr(name, "@@");
	SCOPED char *plain =
		marks ? text_format("%.*s%s", (int)(marks - name), name, marks + 1) : NULL;

	return glob_matches(judge, glob, subject->name) ||
	       glob_matches(judge, glob, subject->short_name) ||
	       (plain && fnmatch(glob, plain, 0) == 0);
}

static bool covers(const struct judge *judge, const struct suppression *entry,
		   const struct judged *subject, string_id part)
{
	if (entry->topic == TOPIC_ANY)
		return names_subject(judge, entry->name, subject);
	return entry->topic == subject->topic &&
	       (!entry->keyword || strcmp(entry->keyword, subject->keyword) == 0) &&
	       (!entry->part || glob_matches(judge, entry->part, part)) &&
	       names_subject(judge, entry->name, subject);
}

static bool is_accepted(const struct reporter *reporter, const struct judged *subject,
			string_id part)
{
	bool is_covered = false;

	EACH (entry, &reporter->policy->suppressions)
		if (covers(reporter->judge, entry, subject, part))
			entry->is_used = is_covered = true;
	return is_covered;
}

/* ---- Findings ---- */

/* Lists the symbols that reach the subjects. Those that are accepted are left out if asked. */
static bool trace(struct reporter *reporter, const index_list *starts, bool drops_accepted,
		  index_list *names)
{
	index_list *frontier = &reporter->frontier;
	bool has_dropped = false;

	reporter->stamp++;
	frontier->count = 0;
	EACH (start, starts) {
		reporter->stamps[*start] = reporter->stamp;
		vec_push(frontier, *start);
	}
	for (uint32_t i = 0; i < frontier->count; i++) {
		const struct judged *subject = judge_subject(reporter->judge, frontier->items[i]);

		if (subject->topic == TOPIC_SYMBOL && drops_accepted &&
		    is_accepted(reporter, subject, NO_NAME))
			has_dropped = true;
		else if (subject->topic == TOPIC_SYMBOL)
			vec_push(names, frontier->items[i]);
		EACH (user, &subject->users) {
			if (reporter->stamps[*user] != reporter->stamp)
				vec_push(frontier, *user);
			reporter->stamps[*user] = reporter->stamp;
		}
	}
	return has_dropped;
}

static int compare_indexes(const void *a, const void *b)
{
	return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* A change that only accepted symbols reach is accepted too. */
static void find_symbols(struct reporter *reporter, struct abi_finding *finding)
{
	const bool fails = finding->grade == GRADE_BREAK || finding->grade == GRADE_UNKNOWN;

	if (finding->topic == TOPIC_SYMBOL)
		return;
	if (trace(reporter, &finding->subjects, fails, &finding->symbols) &&
	    !finding->symbols.count) {
		finding->grade = GRADE_ACCEPTED;
		trace(reporter, &finding->subjects, false, &finding->symbols);
	}
	/* The judge met the exports in the order of their names. */
	vec_sort(&finding->symbols, compare_indexes);
	EACH (symbol, &finding->symbols)
		*symbol = judge_subject(reporter->judge, *symbol)->name;
}

/* Returns 1 + the index of the finding with the subject's remarks of that grade, or 0. */
static uint32_t add_finding(struct reporter *reporter, subject_id id, enum grade grade)
{
	const struct judged *subject = judge_subject(reporter->judge, id);
	const struct strings *strings = reporter->judge->strings;
	struct abi_finding finding = {grade,
				      subject->topic,
				      subject->keyword,
				      string_text(strings, subject->name),
				      {0},
				      {0},
				      {0},
				      {0}};
	SCOPED struct buffer key = {0};

	EACH (remark, &subject->remarks)
		if (remark->grade == grade &&
		    (!finding.changes.count || *vec_last(&finding.changes) != remark->text))
			vec_push(&finding.changes, remark->text);
	if (!finding.changes.count)
		return 0;
	buffer_u32(&key, grade);
	buffer_u32(&key, subject->name);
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
		if ((remark->grade == GRADE_BREAK || remark->grade == GRADE_UNKNOWN) &&
		    is_accepted(reporter, subject, remark->part))
			remark->grade = GRADE_ACCEPTED;
	for (enum grade grade = 0; subject->remarks.count && grade < GRADE_COUNT; grade++) {
		const uint32_t place = add_finding(reporter, id, grade);

		if (!reporter->homes[id] && (grade == GRADE_BREAK || grade == GRADE_ACCEPTED))
			reporter->homes[id] = place;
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
		if (remark->grade == GRADE_FOLLOWS && reporter->homes[root])
			vec_push(&reporter->report->findings.items[reporter->homes[root] - 1]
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

void abi_report_make(struct abi_report *report, struct judge *judge, struct policy *policy,
		     uint32_t max_symbols)
{
	SCOPED uint32_t *homes = NEW(uint32_t, judge->subjects.count);
	SCOPED uint32_t *stamps = NEW(uint32_t, judge->subjects.count);
	struct reporter reporter = {.report = report,
				    .judge = judge,
				    .policy = policy,
				    .homes = homes,
				    .stamps = stamps};

	*report = (struct abi_report){.judge = judge, .max_symbols = max_symbols};
	for (subject_id id = 1; id < judge->subjects.count; id++)
		add_findings(&reporter, id);
	EACH (subject, &judge->subjects)
		if (subject->cause)
			add_follower(&reporter, subject);
	EACH (finding, &report->findings) {
		find_symbols(&reporter, finding);
		report->counts[finding->grade]++;
	}
	vec_sort(&report->findings, compare_findings);
	map_free(&reporter.alike);
	vec_free(&reporter.frontier);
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
