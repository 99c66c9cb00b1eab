#include "tools/query_options.h"

#include <ctype.h>
#include <errno.h>

enum {
	OPTION_CONTAINS = FIRST_QUERY_OPTION, /* these four are in the order of `enum query_kind` */
	OPTION_POINTS_TO,
	OPTION_LIST,
	OPTION_MEMBERS,
	OPTION_EXPAND,
	OPTION_CACHELINE,
	OPTION_OFFSET,
	OPTION_PRESERVE,
	OPTION_REORGANIZE,
	OPTION_SVG,
};

enum { DEFAULT_CACHELINE = 64 };

const struct option_spec query_option_specs[] = {
	{OPTION_EXPAND, "expand", NULL, "With --type, open nested types in place"},
	{OPTION_CACHELINE, "cacheline", "[BYTES]", "With --type, mark cache lines (64)"},
	{OPTION_REORGANIZE, "reorganize", NULL, "With --type, order members to take least room"},
	{OPTION_SVG, "svg", NULL, "With --type, draw the bytes as SVG"},
	{OPTION_OFFSET, "offset", "N", "With --type, find the member that holds byte N"},
	{OPTION_CONTAINS, "contains", "TYPE", "List the members that hold a TYPE"},
	{OPTION_POINTS_TO, "points-to", "TYPE", "List the members that point to a TYPE"},
	{OPTION_LIST, "list", "[ORDER]", "List structs and unions by name, size or holes"},
	{OPTION_MEMBERS, "members", NULL, "List the members of an archive"},
	{OPTION_PRESERVE, "preserve-access-index", NULL, "With -c, write a header for BPF's CO-RE"},
	{0},
};

/* An oops gives its offsets in hexadecimal. */
static bool parse_offset(const char *value, uint64_t *offset, struct error *err)
{
	char *rest;

	errno = 0;
	*offset = strtoull(value, &rest, strncmp(value, "0x", 2) == 0 ? 16 : 10);
	return (isdigit((unsigned char)*value) && !*rest && !errno) ||
	       error_set(err, "--offset takes a number of bytes, such as 24 or 0x18, not '%s'",
			 value);
}

bool query_take_option(struct query_options *options, int id, const char *value, struct error *err)
{
	static const char *const orders[] = {"name", "size", "holes", NULL};
	int order = LIST_BY_NAME;

	options->style.expands |= id == OPTION_EXPAND;
	options->preserves_access |= id == OPTION_PRESERVE;
	options->reorganizes |= id == OPTION_REORGANIZE;
	options->draws |= id == OPTION_SVG;
	options->has_offset |= id == OPTION_OFFSET;
	if (id == OPTION_OFFSET)
		return parse_offset(value, &options->offset, err);
	if (id == OPTION_CACHELINE) {
		options->style.cacheline = DEFAULT_CACHELINE;
		return !value ||
		       (parse_count("--cacheline", value, &options->style.cacheline, err) &&
			(options->style.cacheline || error_set(err, "--cacheline cannot be 0")));
	}
	if (id > OPTION_MEMBERS)
		return true;
	if (id == OPTION_LIST && value && !parse_choice("--list", value, orders, &order, err))
		return false;
	options->kind = (enum query_kind)(id - OPTION_CONTAINS + QUERY_CONTAINS);
	options->kind_count++;
	options->subject = value;
	options->order = (enum list_order)order;
	return true;
}

static bool ask(const struct query_options *options, const struct search *search,
		const char *const *names, uint32_t name_count, struct error *err)
{
	bool ok = true;

	if (options->kind == QUERY_LIST)
		search_list(search, options->order);
	else if (options->kind)
		ok = search_users(search, options->subject, options->kind == QUERY_POINTS_TO, err);
	for (uint32_t i = 0; ok && i < name_count; i++)
		ok = options->has_offset ? search_offset(search, names[i], options->offset, err)
					 : search_describe(search, names[i], err);
	return ok;
}

bool query_answer(const struct query_options *options, struct types *types,
		  const char *const *names, uint32_t name_count, bool as_json, struct error *err)
{
	struct json json;
	const struct search search = {stdout, as_json ? &json : NULL, types, &standard_error};
	bool ok = true;

	if (options->kind != QUERY_MEMBERS && !types_settle(types, DETAIL_PLAIN, err))
		return false;
	if (as_json) {
		json = json_begin(stdout, options->kind || options->has_offset ? 2 : 4);
		json_array(&json,
			   options->kind == QUERY_LIST || !(options->kind || options->has_offset)
				   ? "types"
				   : "members");
	}
	if (options->kind == QUERY_MEMBERS)
		search_members(&search);
	else
		ok = ask(options, &search, names, name_count, err);
	if (as_json) {
		json_close(&json);
		json_close(&json);
	}
	return ok;
}
