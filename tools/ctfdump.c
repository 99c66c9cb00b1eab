/* ctfdump: shows the CTF or BTF of a file. */
#include <stdio.h>

#include "common/base/parallel.h"
#include "inspect/check/check.h"
#include "inspect/core/match.h"
#include "inspect/diff/diff.h"
#include "inspect/header/header.h"
#include "inspect/listing/listing.h"
#include "lib/load.h"
#include "tools/cli/arguments.h"
#include "tools/coverage.h"
#include "tools/query_options.h"
#include "writer/file/output_file.h"

enum {
	OPTION_TYPE = FIRST_LONG_OPTION,
	OPTION_SYMBOL,
	OPTION_CONFLICTS,
	OPTION_CHECK,
	OPTION_STRICT,
	OPTION_JSON,
	OPTION_MEMBER,
	OPTION_LAYOUT,
	OPTION_FORMAT,
	OPTION_SIZES,
	OPTION_COVERAGE,
	OPTION_MIN,
};

#define RUNNING_KERNEL "/sys/kernel/btf/vmlinux"

static remedy_table remedies = {
	[ERROR_NO_CTF] = "ctfconvert can add it",
	[ERROR_IS_CORE] = "name the program, or give the core to ctf2dwarf for a debugger to read",
	[ERROR_NO_MEMBER] = "--member takes one of those that -h lists",
	[ERROR_CANNOT_COPY] = "save it with ctfmerge --raw",
	[ERROR_NO_PARENT] = "name that file with -p",
};

static const struct option_spec option_specs[] = {
	{'h', "header", NULL, "List the header"},
	{'l', "labels", NULL, "List the labels"},
	{'d', "objects", NULL, "List the data objects and variables"},
	{'f', "functions", NULL, "List the functions"},
	{'t', "types", NULL, "List the types"},
	{'s', "strings", NULL, "List the strings"},
	{'S', "statistics", NULL, "List statistics; the default is all seven lists"},
	{OPTION_SIZES, "sizes", NULL, "List where the bytes go; part of -S for GNU CTF"},
	{OPTION_LAYOUT, "layout", "NAME", "List as gnu, freebsd, netbsd or illumos would"},
	{OPTION_TYPE, "type", "GLOB", "Print types in C, with offsets, sizes and holes"},
	{OPTION_SYMBOL, "symbol", "GLOB", "The same for a function or data object"},
	{'c', "c-header", NULL, "Print a C header that reproduces every layout"},
	{OPTION_CONFLICTS, "conflicts", NULL, "Show the names that have several definitions"},
	{OPTION_CHECK, "check", NULL, "Validate the file"},
	{OPTION_STRICT, "strict", NULL, "With --check, fail on warnings too"},
	{OPTION_COVERAGE, "coverage", NULL, "Count the typed exports of each file in the operands"},
	{OPTION_MIN, "min", "PERCENT", "With --coverage, fail if a file is below it"},
	{OPTION_JSON, "json", NULL, "Print the answer as JSON, unless it is C or a picture"},
	{'u', "uncompress", "FILE", "Save the raw CTF or BTF, uncompressed, in FILE"},
	{'p', "parent", "FILE", "Take a child's parent, or split BTF's base, from FILE"},
	{OPTION_FORMAT, "format", "NAME", "Read the section of gnu, freebsd, illumos or btf"},
	{OPTION_MEMBER, "member", "NAME", "Only this member of an archive or a static library"},
	{0},
};

enum mode {
	MODE_LIST = 1,
	MODE_SHOW = 2,
	MODE_HEADER = 4,
	MODE_CONFLICTS = 8,
	MODE_CHECK = 16,
	MODE_SEARCH = 32,
	MODE_COVERAGE = 64
};

struct query {
	const char *name;
	bool is_symbol;
};

struct options {
	struct types_request request;
	VEC(struct query) queries;
	VEC(const char *) type_names;
	struct query_options asked;
	const char *save_path;
	unsigned modes, parts;
	const struct format *layout; /* NULL for the file's */
	const char *minimum;
	bool as_json, is_strict;
};

static bool take_option(void *context, int id, const char *value, struct error *err)
{
	/* In the order of `enum part`. */
	static const int part_options[] = {'h', 'l', 'd', 'f', 't', 's', 'S', OPTION_SIZES};
	struct options *options = context;

	if (id >= FIRST_QUERY_OPTION)
		return query_take_option(&options->asked, id, value, err);
	if (id == OPTION_TYPE)
		vec_push(&options->type_names, value);
	for (unsigned i = 0; i < COUNT_OF(part_options); i++)
		if (id == part_options[i])
			options->parts |= 1U << i;
	if (id == OPTION_TYPE || id == OPTION_SYMBOL)
		vec_push(&options->queries, {value, id == OPTION_SYMBOL});
	else if (id == 'u')
		options->save_path = value;
	else if (id == 'p')
		parent_name_next(&options->request.parent, options->request.ancestors, value);
	else if (id == OPTION_MEMBER)
		options->request.member = value;
	else if (id == OPTION_MIN)
		options->minimum = value;
	options->as_json |= id == OPTION_JSON;
	options->is_strict |= id == OPTION_STRICT;
	options->modes |=
		(options->parts ? MODE_LIST : 0U) | (options->queries.count ? MODE_SHOW : 0U) |
		(id == 'c' ? MODE_HEADER : 0U) | (id == OPTION_CONFLICTS ? MODE_CONFLICTS : 0U) |
		(id == OPTION_CHECK ? MODE_CHECK : 0U) |
		(id == OPTION_COVERAGE ? MODE_COVERAGE : 0U);
	if (id == OPTION_FORMAT)
		return parse_format("--format", value, &options->request.format, err);
	return id != OPTION_LAYOUT || parse_format("--layout", value, &options->layout, err);
}

static const struct command command = {
	.usage = "[OPTION...] FILE",
	.summary =
		"Show the CTF or BTF of an ELF file, a raw file, an archive or a static library.\n"
		"A question with no FILE is put to the running kernel's BTF.",
	.examples = "  ctfdump -t prog\n"
		    "  ctfdump --type='struct task_struct' vmlinux.ctfa\n"
		    "  ctfdump -c vmlinux.ctfa > vmlinux.h\n"
		    "  ctfdump --type=page --offset=0x34 vmlinux\n"
		    "  ctfdump --list=holes prog\n"
		    "  ctfdump --type=server --reorganize --svg prog > server.svg\n"
		    "  ctfdump --coverage --min=90 debian/tmp\n"
		    "  ctfdump --conflicts prog\n"
		    "  ctfdump --check -p genunix module\n"
		    "  ctfdump --format=btf -p vmlinux --type=xfs_inode xfs.ko\n",
	.tables = {option_specs, query_option_specs},
	.take = take_option,
};

/* NULL if the options make sense together. */
static const char *find_misuse(const struct options *options, uint32_t operand_count)
{
	const struct query_options *asked = &options->asked;
	const bool has_symbols = options->queries.count > options->type_names.count;

	if (!operand_count && !(options->modes & (MODE_SHOW | MODE_SEARCH | MODE_HEADER)))
		return "give a file to show";
	if (operand_count > 1 && options->modes != MODE_COVERAGE)
		return "give only one file";
	if ((options->modes & (options->modes - 1)) || asked->kind_count > 1)
		return "choose one of: the lists, --type and --symbol, -c, --conflicts, --check, "
		       "--contains, --points-to, --list, --members, --coverage";
	if (options->as_json && (options->modes == MODE_HEADER || has_symbols))
		return "--json does not go with -c or --symbol, which print C";
	if (asked->has_offset && (options->modes != MODE_SHOW || has_symbols))
		return "--offset goes only with --type";
	if ((asked->style.expands || asked->style.cacheline) &&
	    (options->modes != MODE_SHOW || options->as_json || asked->has_offset))
		return "--expand and --cacheline go only with the C that --type and --symbol print";
	if ((asked->reorganizes || asked->draws) &&
	    (options->modes != MODE_SHOW || has_symbols || options->as_json || asked->has_offset))
		return "--reorganize and --svg go only with --type, without -c, --json or --offset";
	if (asked->draws && asked->style.expands)
		return "--svg does not go with --expand";
	if (options->minimum && options->modes != MODE_COVERAGE)
		return "--min goes only with --coverage";
	if (asked->preserves_access && options->modes != MODE_HEADER)
		return "--preserve-access-index goes only with -c";
	if (options->layout && !options->layout->has_slots)
		return "--layout takes gnu, freebsd, netbsd or illumos; BTF is always listed as "
		       "BTF";
	if (options->is_strict && options->modes != MODE_CHECK)
		return "--strict goes only with --check";
	if (options->save_path && (options->modes & (MODE_CHECK | MODE_COVERAGE)))
		return "-u does not go with --check or --coverage";
	return NULL;
}

static bool print_in_c(struct types *types, const struct options *options, struct error *err)
{
	const char *const *names = options->type_names.items;
	const uint32_t count = options->type_names.count;
	struct show_style style = options->asked.style;
	SCOPED struct map reordered = {0};
	bool ok = types_settle(types, DETAIL_ANNOTATED, err);

	if (options->asked.reorganizes) {
		ok = ok && reorder_structs(&reordered, types, names, count, err);
		style.reordered = &reordered;
	}
	if (options->asked.draws)
		return ok && picture_print(stdout, types, style, names, count, err);
	if (options->modes == MODE_CONFLICTS)
		ok = ok && conflicts_print(stdout, types, options->as_json, err);
	EACH (query, &options->queries) {
		if (ok && query > options->queries.items)
			putchar('\n');
		ok = ok && (query->is_symbol ? show_symbol : show_type)(stdout, types, style,
									query->name, err);
	}
	return ok;
}

static void print_lists(const struct types *types, const struct options *options)
{
	if (options->as_json)
		dump_json(stdout, types,
			  options->parts ? options->parts : PARTS_NATIVE & ~PART_STRINGS);
	else if (options->parts || !options->save_path)
		native_print(stdout, types, options->parts ? options->parts : PARTS_NATIVE,
			     options->layout ? options->layout : types->format);
}

static bool save_raw(const struct types *types, const struct options *options, struct error *err)
{
	const char *path = options->save_path, *parent = options->request.parent;
	bool is_input = paths_name_one_file(types->path, path) ||
			parent_is_among(path, parent, options->request.ancestors);
	SCOPED struct buffer raw = {0};

	EACH (source, &types->sources.all)
		is_input |= source->path && paths_name_one_file(source->path, path);
	if (is_input)
		return error_set(err, "%s: is an input, which -u would destroy", path);
	return extract_check(types, &standard_error, err) &&
	       extract_raw(types, options->request.member, &raw, err) &&
	       output_save(path, buffer_bytes(&raw), NULL, err);
}

static bool dump(struct types *types, const struct options *options, struct error *err)
{
	if (options->save_path && !save_raw(types, options, err))
		return false;
	if (options->modes <= MODE_LIST) {
		print_lists(types, options);
		return true;
	}
	const struct query_options *asked = &options->asked;
	const struct header_request header = {options->type_names.items, options->type_names.count,
					      asked->preserves_access};
	const bool has_rows =
		options->modes == MODE_SEARCH ||
		(options->modes == MODE_SHOW && (options->as_json || asked->has_offset));

	if (asked->kind != QUERY_MEMBERS && !types_require_parents(types, err))
		return false;
	return (options->modes == MODE_HEADER
			? header_print(stdout, types, &header, &standard_error, err)
		: has_rows ? query_answer(asked, types, options->type_names.items,
					  options->type_names.count, options->as_json, err)
			   : print_in_c(types, options, err)) ||
	       error_wrap(err, "%s", types->path);
}

static bool read_and_dump(const struct options *options, struct strings *strings)
{
	SCOPED char *cache = find_debuginfod_cache();
	const struct load_request loading = {.folders = {SYSTEM_DEBUG_ROOT, cache, NULL},
					     .threads = parallel_cpu_count()};
	struct types_request request = options->request;
	struct types types;
	struct error err;

	/* Queries never compare two names. */
	if ((options->modes == MODE_SHOW || options->modes == MODE_SEARCH) && !options->save_path)
		request.borrower = strings;
	/* The lists are of a format's own records, but any other question can be put to DWARF. */
	const bool ok = (options->modes <= MODE_LIST || options->save_path
				 ? types_open(&types, &request, strings, &err)
				 : load_types(&types, &request, &loading, strings, &err)) &&
			dump(&types, options, &err);

	if (!ok)
		report_error(&err);
	types_free(&types);
	return ok;
}

/* With -c, --type only narrows the header. Exact names let the reader pass over much. */
static void settle_modes(struct options *options)
{
	bool needs_all = options->save_path;

	if ((options->modes & MODE_HEADER) && options->queries.count == options->type_names.count)
		options->modes &= ~(unsigned)MODE_SHOW;
	options->modes |= options->asked.kind ? MODE_SEARCH : 0U;
	options->request.as_written = options->modes <= MODE_LIST || options->modes == MODE_CHECK;
	options->request.skips_symbols =
		(options->modes == MODE_SHOW || options->modes == MODE_SEARCH) &&
		!options->save_path && options->queries.count == options->type_names.count;
	EACH (query, &options->queries)
		needs_all |= query_is_glob(query->name);
	EACH (query, &options->queries)
		if (!needs_all)
			vec_push(&options->request.sought, query->name);
}

static enum exit_status run(const struct options *options)
{
	struct strings strings;

	strings_init(&strings);
	const bool ok = options->modes == MODE_CHECK
				? check_file(&options->request, &strings, options->is_strict,
					     options->as_json ? stdout : NULL, &standard_error)
				: read_and_dump(options, &strings);

	strings_free(&strings);
	return flush_output() && ok ? EXIT_OK : EXIT_FAILED;
}

int main(int argc, char **argv)
{
	struct options options = {.request.warnings = &standard_error,
				  .asked.style.warnings = &standard_error};
	struct arguments arguments;
	enum exit_status status;

	process_init("ctfdump", EXIT_FAILED, remedies);
	if (arguments_parse(&arguments, &command, &options, argc, argv, &status)) {
		settle_modes(&options);
		const char *misuse = find_misuse(&options, arguments.operands.count);

		options.request.path =
			arguments.operands.count ? arguments.operands.items[0] : RUNNING_KERNEL;
		status = misuse ? usage_error(misuse)
			 : options.modes == MODE_COVERAGE
				 ? coverage_run(&arguments, &options.request, options.minimum,
						options.as_json)
				 : run(&options);
	}
	vec_free(&options.queries);
	vec_free(&options.type_names);
	vec_free(&options.request.sought);
	arguments_free(&arguments);
	return (int)status;
}
