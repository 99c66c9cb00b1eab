#include "tools/abi_gate.h"

#include "inspect/abi/policy.h"
#include "inspect/abi/report.h"
#include "lib/load.h"
#include "tools/cli/arguments.h"
#include "writer/file/output_file.h"

enum {
	OPTION_ABI = 2 * FIRST_LONG_OPTION,
	OPTION_WRITE_BASELINE,
	OPTION_OPAQUE,
	OPTION_HEADERS,
	OPTION_SUPPRESS,
	OPTION_SYMBOLS,
	OPTION_USED_BY,
	OPTION_STRICT,
	OPTION_DEBUG_DIR,
};

const struct option_spec gate_option_specs[] = {
	{OPTION_ABI, "abi", NULL, "Tell whether programs linked against OLD work with NEW"},
	{OPTION_WRITE_BASELINE, "write-baseline", "FILE",
	 "Save the interface of a file or folder as text"},
	{OPTION_OPAQUE, "opaque", "GLOB", "Clients never see the layout of these types"},
	{OPTION_HEADERS, "headers", "DIR", "The same for types not defined under DIR"},
	{OPTION_SUPPRESS, "suppress", "FILE", "Accept the changes that FILE lists"},
	{OPTION_SYMBOLS, "symbols", "FILE", "Judge only the symbols that FILE lists"},
	{OPTION_USED_BY, "used-by", "FILE", "Judge only what this program or module imports"},
	{OPTION_STRICT, "strict", NULL, "Exit 1 if anything was not compared, even assembler"},
	{OPTION_DEBUG_DIR, "debug-dir", "DIR", "Seek debug files in DIR; a second is for NEW"},
	{0},
};

bool gate_take_option(struct gate_options *options, int id, const char *value)
{
	options->is_chosen |= id == OPTION_ABI || id == OPTION_WRITE_BASELINE;
	options->is_strict |= id == OPTION_STRICT;
	if (id == OPTION_WRITE_BASELINE)
		options->baseline = value;
	if (id >= OPTION_ABI)
		vec_push(&options->settings, {id, value});
	return id >= OPTION_ABI;
}

/* It must not move. */
struct gate {
	struct strings strings;
	struct policy policy;
	struct package sides[BOTH];
	struct judge judge;
	struct abi_report report;
};

static bool read_settings(struct policy *policy, const char *roots[BOTH],
			  const struct gate_options *options, struct error *err)
{
	EACH (setting, &options->settings) {
		const int id = setting->id;

		if (id == OPTION_OPAQUE)
			vec_push(&policy->opaque, setting->value);
		if (id == OPTION_DEBUG_DIR) {
			roots[BEFORE] = roots[BEFORE] ? roots[BEFORE] : setting->value;
			roots[AFTER] = setting->value;
		}
		if ((id == OPTION_HEADERS && !policy_add_headers(policy, setting->value, err)) ||
		    (id == OPTION_SYMBOLS && !policy_add_symbols(policy, setting->value, err)) ||
		    (id == OPTION_USED_BY && !policy_add_importer(policy, setting->value, err)) ||
		    (id == OPTION_SUPPRESS &&
		     !policy_add_suppressions(policy, setting->value, err)))
			return false;
	}
	return true;
}

/* Loads the files, and if there are two, judges them. Close the gate even after a failure. */
static bool gate_open(struct gate *gate, const struct gate_options *options, struct error *err)
{
	SCOPED char *cache = find_debuginfod_cache();
	const uint32_t count = options->baseline ? 1 : BOTH, threads = parallel_cpu_count();
	const char *roots[BOTH] = {0};
	struct load_request requests[BOTH];

	*gate = (struct gate){.policy.strings = &gate->strings};
	strings_init(&gate->strings);
	if (!read_settings(&gate->policy, roots, options, err))
		return false;
	for (uint32_t side = 0; side < count; side++) {
		gate->sides[side] =
			(struct package){.strings = &gate->strings, .path = options->paths[side]};
		requests[side] = (struct load_request){
			{roots[side] ? roots[side] : SYSTEM_DEBUG_ROOT, cache, NULL},
			&standard_error,
			threads,
			options->baseline || gate->policy.headers.count};
	}
	if (!load_packages(gate->sides, requests, count, err) ||
	    !policy_apply(&gate->policy, gate->sides, count, &standard_error, err))
		return false;
	if (count == BOTH) {
		judge_run(&gate->judge, gate->sides, &gate->policy);
		abi_report_make(&gate->report, &gate->judge, &gate->policy, options->max_symbols);
	}
	return true;
}

static void gate_close(struct gate *gate)
{
	abi_report_free(&gate->report);
	judge_free(&gate->judge);
	package_free(&gate->sides[BEFORE]);
	package_free(&gate->sides[AFTER]);
	policy_free(&gate->policy);
	strings_free(&gate->strings);
}

static bool save_baseline(const struct gate *gate, const char *path, struct error *err)
{
	SCOPED struct buffer text = {0};
	return (!paths_name_one_file(path, gate->sides->path) ||
		error_set(err, "%s: is the input, which the baseline would overwrite", path)) &&
	       baseline_write(&text, gate->sides, &gate->policy, err) &&
	       (gate->policy.has_only_idle_globs ||
		output_save(path, buffer_bytes(&text), NULL, err));
}

static int give_verdict(const struct gate *gate, const struct gate_options *options)
{
	const uint32_t *counts = gate->report.counts;

	if (!options->is_quiet && options->as_json)
		abi_report_print_json(stdout, &gate->report, &gate->policy);
	else if (!options->is_quiet)
		abi_report_print(stdout, &gate->report);
	if (!flush_output())
		return EXIT_TROUBLE;
	EACH (entry, &gate->policy.suppressions)
		if (!entry->is_used)
			report("%s:%u: warning: '%s' matches nothing%s", entry->path, entry->line,
			       entry->text,
			       entry->is_for_growth ? " that only grew, and lies behind a pointer"
						    : "");
	if (counts[GRADE_BREAK] || (options->is_strict && counts[GRADE_UNKNOWN]))
		return EXIT_DIFFERENT;
	if (gate->report.is_incomplete)
		report("%s and %s: no break was found, but not all was judged; see 'Not compared', "
		       "and "
		       "accept with --suppress what may stay so",
		       gate->sides[BEFORE].path, gate->sides[AFTER].path);
	return gate->report.is_incomplete ? EXIT_TROUBLE : EXIT_SAME;
}

int gate_run(const struct gate_options *options)
{
	struct gate gate;
	struct error err;
	int status = EXIT_TROUBLE;

	if (gate_open(&gate, options, &err) &&
	    (!options->baseline || save_baseline(&gate, options->baseline, &err)))
		status = options->baseline ? EXIT_SAME : give_verdict(&gate, options);
	else
		report_error(&err);
	if (status == EXIT_SAME && gate.policy.has_only_idle_globs) {
		report("--opaque selects nothing");
		status = EXIT_TROUBLE;
	}
	gate_close(&gate);
	return status;
}
