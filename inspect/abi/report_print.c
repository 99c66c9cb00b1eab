#include "common/base/text.h"
#include "inspect/abi/report.h"

static const struct {
	const char *heading, *key;
} grades[GRADE_COUNT] = {
	{"Breaks", "breaks"},
	{"Compatible changes", "compatible_changes"},
	{"Not compared", "not_compared"},
	{"Accepted by suppressions", "accepted"},
};

static const struct {
	const char *phrase, *key;
} outcomes[OUTCOME_COUNT] = {
	{"judged", "judged"},
	{"hidden by your rules", "hidden"},
	{"not judged", "not_judged"},
	{"with no description", "undescribed"},
};

static void print_finding(FILE *out, const struct abi_report *report,
			  const struct abi_finding *finding)
{
	const struct strings *strings = report->judge->strings;
	const uint32_t count = finding->symbol_count, listed = finding->symbols.count;
	const bool is_brief = finding->changes.count == 1 && finding->topic != TOPIC_TYPE;

	fprintf(out, "  %s%s%s%s%s", finding->keyword, text_escape(strings, finding->name),
		*finding->library ? " in " : "", text_escape(strings, finding->library),
		is_brief ? ": " : "\n");
	EACH (change, &finding->changes)
		fprintf(out, "%s%s\n", is_brief ? "" : "    ", string_text(strings, *change));
	EACH (follower, &finding->followers)
		fprintf(out, "    and so %s\n", string_text(strings, *follower));
	if (!count)
		return;
	fprintf(out, "    affects %u symbol%s%s", count, text_plural(count), listed ? ":" : "");
	for (uint32_t i = 0; i < listed; i++)
		fprintf(out, "%s %s", i ? "," : "", text_shown(strings, finding->symbols.items[i]));
	fprintf(out, "%s\n", listed && listed < count ? ", ..." : "");
}

static void print_account(FILE *out, const char *heading, const uint32_t counts[OUTCOME_COUNT])
{
	for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
		fprintf(out, "%s %u %s", outcome ? "," : heading, counts[outcome],
			outcomes[outcome].phrase);
	fputc('\n', out);
}

void abi_report_print(FILE *out, const struct abi_report *report)
{
	EACH (finding, &report->findings) {
		const bool is_first = finding == report->findings.items;

		if (is_first || finding->grade != finding[-1].grade)
			fprintf(out, "%s%s (%u):\n", is_first ? "" : "\n",
				grades[finding->grade].heading, report->counts[finding->grade]);
		print_finding(out, report, finding);
	}
	print_account(out, report->findings.count ? "\nSymbols:" : "Symbols:", report->symbols);
	print_account(out, "Types:", report->types);
}

static void put_texts(struct json *json, const struct strings *strings, const char *key,
		      const index_list *texts)
{
	json_array(json, key);
	EACH (text, texts)
		json_text(json, NULL, string_text(strings, *text));
	json_close(json);
}

static void put_finding(struct json *json, const struct abi_report *report,
			const struct abi_finding *finding)
{
	const struct strings *strings = report->judge->strings;
	SCOPED char *kind =
		text_format("%.*s", (int)strlen(finding->keyword) - 1, finding->keyword);

	json_object(json, NULL);
	json_text(json, "kind", kind);
	json_text(json, "name", finding->name);
	json_name(json, "library", finding->library);
	put_texts(json, strings, "changes", &finding->changes);
	put_texts(json, strings, "consequences", &finding->followers);
	put_texts(json, strings, "symbols", &finding->symbols);
	json_unsigned(json, "symbol_count", finding->symbol_count);
	json_close(json);
}

static void put_account(struct json *json, const char *key, const uint32_t counts[OUTCOME_COUNT])
{
	json_object(json, key);
	for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
		json_unsigned(json, outcomes[outcome].key, counts[outcome]);
	json_close(json);
}

void abi_report_print_json(FILE *out, const struct abi_report *report, const struct policy *policy)
{
	struct json json = json_begin(out, 2);
	uint32_t symbol_count = 0;

	EACH (library, &report->judge->packages[BEFORE].libraries)
		symbol_count += (*library)->exports.count;
	json_text(&json, "old", report->judge->packages[BEFORE].path);
	json_text(&json, "new", report->judge->packages[AFTER].path);
	json_bool(&json, "compatible", !report->counts[GRADE_BREAK] && !report->is_incomplete);
	json_unsigned(&json, "symbol_count", symbol_count);
	put_account(&json, "symbol_account", report->symbols);
	put_account(&json, "type_account", report->types);
	for (enum grade grade = 0; grade < GRADE_COUNT; grade++) {
		json_array(&json, grades[grade].key);
		EACH (finding, &report->findings)
			if (finding->grade == grade)
				put_finding(&json, report, finding);
		json_close(&json);
	}
	json_array(&json, "unused_suppressions");
	EACH (entry, &policy->suppressions) {
		if (entry->is_used)
			continue;
		json_object(&json, NULL);
		json_text(&json, "file", entry->path);
		json_unsigned(&json, "line", entry->line);
		json_text(&json, "entry", entry->text);
		json_close(&json);
	}
	json_close(&json);
	json_close(&json);
}
