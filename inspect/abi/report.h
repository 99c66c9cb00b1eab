/* The judge's remarks as a report: each root cause once, with the symbols that it affects. */
#pragma once

#include "inspect/abi/judge.h"
#include "inspect/core/json.h"

struct abi_finding {
	enum grade grade;
	enum topic topic;
	const char *keyword, *name, *library;
	index_list subjects;  /* more than one if a name has variants that changed alike */
	index_list changes;   /* texts */
	index_list followers; /* texts: the types that it pushed along */
	index_list symbols;   /* the names of the first few */
	uint32_t symbol_count;
};

struct abi_report {
	const struct judge *judge;
	VEC(struct abi_finding) findings; /* by grade, topic and name */
	uint32_t counts[GRADE_COUNT];
	uint32_t symbols[OUTCOME_COUNT], types[OUTCOME_COUNT]; /* the account */
	bool is_incomplete;   /* something was not judged, and nothing excuses that */
	uint32_t max_symbols; /* to list for each finding */
};

/* Applies the policy's suppressions to the judge's remarks, and marks those that it used. */
void abi_report_make(struct abi_report *report, struct judge *judge, struct policy *policy,
		     uint32_t max_symbols);
void abi_report_free(struct abi_report *report);

void abi_report_print(FILE *out, const struct abi_report *report);
void abi_report_print_json(FILE *out, const struct abi_report *report, const struct policy *policy);
