/* Traces a diff's mismatches to their roots: each edit once, with the symbols that it reaches. */
#pragma once

#include "inspect/diff/diff.h"

struct finding {
	enum subject subject;
	enum verdict verdict;
	string_id title;		 /* "struct s", "struct s.inner", "function f" */
	const struct mismatch *mismatch; /* NULL for a type that was reached from another name */
	index_list pairs;		 /* with the same changes; none if added or removed */
	index_list symbols;		 /* the nearest mismatches that reach them */
	uint32_t symbol_count;
	bool is_count_exact;
};

typedef VEC(struct finding) finding_list;

/* Each finding lists at most `max_symbols`. */
void findings_trace(finding_list *findings, const struct diff *diff, uint32_t max_symbols);
void findings_free(finding_list *findings);

void findings_print(FILE *out, const finding_list *findings, const struct diff *diff);
void findings_print_json(FILE *out, const finding_list *findings, const struct diff *diff);
