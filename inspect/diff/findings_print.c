#include "common/base/text.h"
#include "inspect/diff/compare.h"
#include "inspect/diff/diff.h"

static const char *fate_name(enum fate fate)
{
	static const char *const names[] = {"changed", "removed", "added"};

	return names[fate];
}

static const struct strings *strings_of(const struct diff *diff)
{
	return diff->sides[SIDE_OLD]->strings;
}

/* An empty pair for what was added or removed. */
static const struct pair *pair_of(const struct diff *diff, const struct finding *finding)
{
	return comparison_pair(&diff->comparison,
			       finding->pairs.count ? finding->pairs.items[0] : 0);
}

static const char *remark(const struct finding *finding)
{
	if (finding->fate == FATE_CHANGED)
		return "";
	if (finding->mismatch->is_declared)
		return "the other file only declares it";
	return finding->mismatch->is_variant ? "one of several with this name" : "";
}

/* Members that all moved by the same amount, for a reason above them, take one line. */
static uint32_t count_moved_together(const struct change *changes, uint32_t count)
{
	const uint64_t shift = changes->values[SIDE_NEW] - changes->values[SIDE_OLD];
	uint32_t run = 0;

	while (run < count && changes[run].kind == CHANGE_OFFSET &&
	       changes[run].position == changes->position + run &&
	       changes[run].values[SIDE_NEW] - changes[run].values[SIDE_OLD] == shift)
		run++;
	return run;
}

static void print_changes(FILE *out, const struct diff *diff, const struct pair *pair)
{
	enum { LEAST_RUN = 4 };
	const struct change *changes = &diff->comparison.changes.items[pair->first_change];

	for (uint32_t i = 0; i < pair->change_count;) {
		const uint32_t run = count_moved_together(&changes[i], pair->change_count - i);

		fprintf(out, "  %s", describe_change(&diff->comparison, &changes[i]));
		if (run >= LEAST_RUN)
			fprintf(out, ", and the next %u members with it", run - 1);
		fputc('\n', out);
		i += run >= LEAST_RUN ? run : 1;
	}
}

static void print_symbols(FILE *out, const struct diff *diff, const struct finding *finding)
{
	if (!finding->symbol_count)
		return;
	fprintf(out, "  reaches %s%u symbol%s:", finding->is_count_exact ? "" : "at least ",
		finding->symbol_count, text_plural(finding->symbol_count));
	EACH (index, &finding->symbols)
		fprintf(out, "%s %s", index == finding->symbols.items ? "" : ",",
			text_shown(strings_of(diff), diff->mismatches.items[*index].item.name));
	fprintf(out, "%s\n", finding->symbols.count < finding->symbol_count ? ", ..." : "");
}

static void print_consequence(FILE *out, const struct diff *diff, const struct finding *finding)
{
	const struct pair *pair = pair_of(diff, finding);
	const struct change *last =
		&diff->comparison.changes.items[pair->first_change + pair->change_count - 1];
	const uint32_t moved = pair->change_count - (last->kind == CHANGE_SIZE);

	fprintf(out, "%s follows its %s:", string_text(strings_of(diff), finding->title),
		describe_member(&diff->comparison, pair, pair->cause));
	if (last->kind == CHANGE_SIZE)
		fprintf(out, " %s%s", describe_change(&diff->comparison, last), moved ? "," : "");
	if (moved)
		fprintf(out, " %u member%s moved", moved, text_plural(moved));
	fputc('\n', out);
}

void findings_print(FILE *out, const finding_list *findings, const struct diff *diff)
{
	EACH (finding, findings) {
		if (pair_of(diff, finding)->cause)
			continue;
		fprintf(out, "%s %s", string_text(strings_of(diff), finding->title),
			fate_name(finding->fate));
		if (*remark(finding))
			fprintf(out, " (%s)", remark(finding));
		fputc('\n', out);
		if (finding->fate == FATE_CHANGED)
			print_changes(out, diff, pair_of(diff, finding));
		print_symbols(out, diff, finding);
	}
	EACH (finding, findings)
		if (pair_of(diff, finding)->cause)
			print_consequence(out, diff, finding);
}

static void put_finding(struct json *json, const struct diff *diff, const struct finding *finding)
{
	const struct pair *pair = pair_of(diff, finding);

	json_object(json, NULL);
	json_text(json, "subject", subject_name(finding->subject));
	json_text(json, "title", string_text(strings_of(diff), finding->title));
	json_text(json, "status", fate_name(finding->fate));
	json_name(json, "remark", remark(finding));
	json_text(json, "follows",
		  pair->cause ? describe_member(&diff->comparison, pair, pair->cause) : NULL);
	describe_in_json(json, &diff->comparison, pair);
	json_array(json, "symbols");
	EACH (index, &finding->symbols)
		json_text(json, NULL, diff->mismatches.items[*index].item.text);
	json_close(json);
	json_unsigned(json, "symbol_count", finding->symbol_count);
	json_bool(json, "symbol_count_is_exact", finding->is_count_exact);
	json_close(json);
}

void findings_print_json(FILE *out, const finding_list *findings, const struct diff *diff)
{
	struct json json = json_begin(out, 4);

	json_text(&json, "old", diff->sides[SIDE_OLD]->path);
	json_text(&json, "new", diff->sides[SIDE_NEW]->path);
	json_bool(&json, "equal", !diff->mismatches.count);
	json_array(&json, "differences");
	EACH (finding, findings)
		put_finding(&json, diff, finding);
	json_close(&json);
	json.line_depth = 2;
	json_array(&json, "symbols");
	EACH (mismatch, &diff->mismatches) {
		const enum subject subject = subject_of(mismatch->item.category);

		if (subject != SUBJECT_FUNCTIONS && subject != SUBJECT_OBJECTS)
			continue;
		json_object(&json, NULL);
		json_text(&json, "subject", subject_name(subject));
		json_text(&json, "name", mismatch->item.text);
		json_text(&json, "status", fate_name(mismatch->fate));
		json_close(&json);
	}
	json_close(&json);
	json_close(&json);
}
