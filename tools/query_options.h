/* ctfdump's questions about types: their options, and the asking. */
#pragma once

#include "inspect/query/query.h"
#include "tools/cli/arguments.h"

extern const struct option_spec query_option_specs[];

enum query_kind { QUERY_NONE, QUERY_CONTAINS, QUERY_POINTS_TO, QUERY_LIST, QUERY_MEMBERS };

struct query_options {
	struct show_style style;
	enum query_kind kind;
	uint32_t kind_count; /* how many were asked for */
	const char *subject;
	enum list_order order;
	uint64_t offset;
	bool has_offset, preserves_access, reorganizes, draws;
};

enum { FIRST_QUERY_OPTION = 2 * FIRST_LONG_OPTION };

bool query_take_option(struct query_options *options, int id, const char *value, struct error *err);

/* Answers in rows or in JSON. `types` are the names from --type. Errors do not name the file. */
bool query_answer(const struct query_options *options, struct types *types,
		  const char *const *names, uint32_t name_count, bool as_json, struct error *err);
