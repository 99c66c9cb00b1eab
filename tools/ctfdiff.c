/* ctfdiff: compares the types of two files by structure. */
#include "inspect/diff/diff.h"
#include "lib/load.h"
#include "tools/abi_gate.h"
#include "tools/cli/arguments.h"

enum { DEFAULT_MAX_SYMBOLS = 20 };

enum {
	OPTION_JSON = FIRST_LONG_OPTION,
	OPTION_EXPORTED,
	OPTION_IGNORE_ADDED,
	OPTION_MAX_SYMBOLS,
	OPTION_MEMBER,
	OPTION_FORMAT,
	OPTION_OLD_FORMAT,
	OPTION_NEW_FORMAT,
};

static remedy_table remedies = {
	[ERROR_NO_DWARF] = "compile with -g, or give --debug-dir",
	[ERROR_NO_CTF] = "ctfconvert can add it",
	[ERROR_NO_MEMBER] = "--member takes one of those that ctfdump -h lists",
	[ERROR_NO_SYMBOL_TABLE] = "give -t",
};

static const struct option_spec option_specs[] = {
	{'t', "types", NULL, "Compare types"},
	{'f', "functions", NULL, "Compare functions"},
	{'o', "objects", NULL, "Compare data objects"},
	{'l', "labels", NULL, "Compare labels"},
	{'a', "all", NULL, "Compare all four; the default is -t -f -o"},
	{'T', "type", "NAME", "Compare this type, and others only if named too"},
	{'F', "function", "NAME", "The same for a function"},
	{'O', "object", "NAME", "The same for a data object"},
	{'p', "old-parent", "FILE", "Take the parent of OLD from FILE"},
	{'P', "new-parent", "FILE", "Take the parent of NEW from FILE"},
	{'I', "ignore-integer-names", NULL, "Integers of one size and sign are equal"},
	{'q', "quiet", NULL, "Print nothing; the exit status tells"},
	{OPTION_MEMBER, "member", "NAME", "Compare one member of each archive or static library"},
	{OPTION_FORMAT, "format", "NAME", "Read the section of gnu, freebsd, illumos or btf"},
	{OPTION_OLD_FORMAT, "old-format", "NAME", "The same for OLD alone"},
	{OPTION_NEW_FORMAT, "new-format", "NAME", "The same for NEW alone"},
	{OPTION_EXPORTED, "exported", NULL, "Only exported symbols and the types that they reach"},
	{OPTION_IGNORE_ADDED, "ignore-added", NULL, "New types and symbols are no difference"},
	{OPTION_MAX_SYMBOLS, "max-symbols", "N", "Name at most N symbols for each change (20)"},
	{OPTION_JSON, "json", NULL, "Print JSON"},
	{0},
};

struct options {
	struct diff_options diff;
	struct types_request requests[SIDE_COUNT];
	struct gate_options gate;
	uint32_t max_symbols;
	bool is_quiet, as_json;
	bool has_diff_option; /* one that the gate does not take */
};

static bool take_subject(struct diff_options *diff, int id, const char *value)
{
	static const char letters[SUBJECT_COUNT][3] = {"tT", "fF", "oO", "l"};
	bool is_known = false;

	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++) {
		if (id != 'a' && id != letters[subject][0] && id != letters[subject][1])
			continue;
		diff->compares[subject] = is_known = true;
		if (value)
			vec_push(&diff->names[subject], value);
	}
	return is_known;
}

static bool take_option(void *context, int id, const char *value, struct error *err)
{
	struct options *options = context;
	struct types_request *parented = &options->requests[id == 'p' ? SIDE_OLD : SIDE_NEW];

	if (gate_take_option(&options->gate, id, value))
		return true;
	options->has_diff_option |= id != 'q' && id != OPTION_JSON && id != OPTION_MAX_SYMBOLS;
	if (take_subject(&options->diff, id, value))
		return true;
	if (id == OPTION_MAX_SYMBOLS)
		return parse_count("--max-symbols", value, &options->max_symbols, err);
	for (enum side side = 0; side < SIDE_COUNT; side++)
		if ((id == OPTION_FORMAT ||
		     id == (side == SIDE_OLD ? OPTION_OLD_FORMAT : OPTION_NEW_FORMAT)) &&
		    !parse_format("--format", value, &options->requests[side].format, err))
			return false;
	if (id == 'p' || id == 'P')
		parent_name_next(&parented->parent, parented->ancestors, value);
	if (id == OPTION_MEMBER)
		options->requests[SIDE_OLD].member = options->requests[SIDE_NEW].member = value;
	options->is_quiet |= id == 'q';
	options->as_json |= id == OPTION_JSON;
	options->diff.ignores_integer_names |= id == 'I';
	options->diff.ignores_additions |= id == OPTION_IGNORE_ADDED;
	options->diff.only_exported |= id == OPTION_EXPORTED;
	return true;
}

static const struct command command = {
	.usage = "[OPTION...] OLD NEW",
	.summary = "Compare the CTF, BTF or DWARF of two files, and say what changed.\n"
		   "Exit status: 0 same, 1 different, 2 bad usage, 3 error or not all judged.",
	.examples = "  ctfdiff old/libz.so new/libz.so\n"
		    "  ctfdiff --abi --headers=include old/libz.so new/libz.so\n"
		    "  ctfdiff --abi --used-by=/usr/bin/prog old-tree new-tree\n"
		    "  ctfdiff --abi --write-baseline=libz.abi libz.so\n"
		    "  ctfdiff -I -T 'struct stat' lib32.so lib64.so\n"
		    "  ctfdiff --old-format=gnu --new-format=btf prog prog\n",
	.tables = {option_specs, gate_option_specs},
	.take = take_option,
};

static void choose_default_subjects(struct diff_options *diff)
{
	if (memchr(diff->compares, true, sizeof diff->compares))
		return;
	diff->compares[SUBJECT_TYPES] = !diff->only_exported;
	diff->compares[SUBJECT_FUNCTIONS] = diff->compares[SUBJECT_OBJECTS] = true;
}

/* Reports a failure itself, since the remedy depends on the side. */
static bool read_inputs(struct types inputs[SIDE_COUNT], const struct options *options,
			const struct strings *strings)
{
	SCOPED char *cache = find_debuginfod_cache();
	const struct load_request loading = {.folders = {SYSTEM_DEBUG_ROOT, cache, NULL},
					     .threads = parallel_cpu_count()};
	struct error err;

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		if (load_types(&inputs[side], &options->requests[side], &loading, strings, &err) &&
		    types_require_parents(&inputs[side], &err))
			continue;
		if (err.code == ERROR_NO_PARENT)
			report("%s; name that file with %s", err.message,
			       side == SIDE_OLD ? "-p" : "-P");
		else
			report_error(&err);
		return false;
	}
	return true;
}

static int print_diff(const struct diff *diff, const struct options *options)
{
	finding_list findings = {0};

	if (!options->is_quiet) {
		findings_trace(&findings, diff, options->max_symbols);
		(options->as_json ? findings_print_json : findings_print)(stdout, &findings, diff);
		findings_free(&findings);
	}
	if (!flush_output())
		return EXIT_TROUBLE;
	return diff->mismatches.count ? EXIT_DIFFERENT : EXIT_SAME;
}

static int run(const struct options *options)
{
	struct types inputs[SIDE_COUNT] = {{0}};
	struct diff diff = {0};
	struct strings strings;
	struct error err;
	int status = EXIT_TROUBLE;

	strings_init(&strings);
	if (read_inputs(inputs, options, &strings)) {
		if (diff_run(&diff, inputs, &options->diff, &err))
			status = print_diff(&diff, options);
		else
			report_error(&err);
	}
	diff_free(&diff);
	types_free(&inputs[SIDE_OLD]);
	types_free(&inputs[SIDE_NEW]);
	strings_free(&strings);
	return status;
}

/* NULL if the options make sense together. */
static const char *find_misuse(const struct options *options, uint32_t operand_count)
{
	if (options->gate.settings.count && !options->gate.is_chosen)
		return "--opaque, --headers, --suppress, --symbols, --used-by, --strict and "
		       "--debug-dir go only with --abi";
	if (options->gate.is_chosen && options->has_diff_option)
		return "--abi takes only its own options, -q, --json and --max-symbols";
	if (options->gate.baseline)
		return operand_count == 1 ? NULL : "give one file or folder to write a baseline of";
	return operand_count == SIDE_COUNT ? NULL : "give two files to compare";
}

int main(int argc, char **argv)
{
	struct options options = {.max_symbols = DEFAULT_MAX_SYMBOLS};
	struct arguments arguments;
	enum exit_status parsed;
	int status;

	process_init("ctfdiff", EXIT_TROUBLE, remedies);
	if (!arguments_parse(&arguments, &command, &options, argc, argv, &parsed)) {
		status = parsed == EXIT_FAILED ? EXIT_TROUBLE : (int)parsed;
	} else if (find_misuse(&options, arguments.operands.count)) {
		status = (int)usage_error(find_misuse(&options, arguments.operands.count));
	} else {
		for (enum side side = 0; side < arguments.operands.count; side++) {
			options.gate.paths[side] = options.requests[side].path =
				arguments.operands.items[side];
			options.requests[side].warnings = &standard_error;
		}
		choose_default_subjects(&options.diff);
		options.gate.max_symbols = options.max_symbols;
		options.gate.is_quiet = options.is_quiet;
		options.gate.as_json = options.as_json;
		status = options.gate.is_chosen ? gate_run(&options.gate) : run(&options);
	}
	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++)
		vec_free(&options.diff.names[subject]);
	vec_free(&options.gate.settings);
	arguments_free(&arguments);
	return status;
}
