/* btfconvert: writes BTF, with the command lines that Linux's build gives pahole. */
#include "lib/convert/convert.h"
#include "reader/parent.h"
#include "tools/cli/arguments.h"
#include "tools/cli/run_report.h"

/*
 * The last pahole whose features for writing BTF are all here. Kconfig reads it, and nothing else.
 */
#define PAHOLE_VERSION "v1.32"

enum feature {
	ENCODE_FORCE = 1 << 0,
	PER_CPU_VARIABLES = 1 << 1,
	FLOATS = 1 << 2,
	DECL_TAGS = 1 << 3,
	TYPE_TAGS = 1 << 4,
	ENUM64 = 1 << 5,
	OPTIMIZED_FUNCTIONS = 1 << 6,
	CONSISTENT_FUNCTIONS = 1 << 7,
	KFUNC_TAGS = 1 << 8,
	/* "default" stands for those above. */
	REPRODUCIBLE = 1 << 9,
	DISTILLED_BASE = 1 << 10,
	ALL_VARIABLES = 1 << 11,
	ATTRIBUTES = 1 << 12,
	TRUE_SIGNATURES = 1 << 13,
	LAYOUT = 1 << 14,
	UNIT_MERGING = 1 << 15,
};

enum {
	DEFAULT_FEATURES = REPRODUCIBLE - 1,
	/* What pahole does unless it is given a list. */
	INITIAL_FEATURES = PER_CPU_VARIABLES | DECL_TAGS | TYPE_TAGS | ENUM64,
};

/*
 * In the order of their bits. We always do as encode_force, consistent_func, reproducible_build
 * and force_cu_merging ask.
 */
static const char *const feature_names[] = {
	"encode_force",	   "var",
	"float",	   "decl_tag",
	"type_tag",	   "enum64",
	"optimized_func",  "consistent_func",
	"decl_tag_kfuncs", "reproducible_build",
	"distilled_base",  "global_var",
	"attributes",	   "true_signature",
	"layout",	   "force_cu_merging",
};

enum {
	OPTION_DETACHED = FIRST_LONG_OPTION,
	OPTION_BASE,
	OPTION_FEATURES,
	OPTION_STRICT_FEATURES,
	OPTION_LIST_FEATURES,
	OPTION_LANGUAGES,
	OPTION_NUMERIC_VERSION,
	OPTION_STRICT,
	OPTION_STATS,
	/* These two are the bases of ranges: the features to turn on or off are added. */
	TURNS_ON = 1 << 16,
	TURNS_OFF = 1 << 17,
};

static const struct option_spec specs[] = {
	{'J', "btf_encode", NULL, "Add or replace the .BTF section of FILE"},
	{OPTION_DETACHED, "btf_encode_detached", "OUT", "Write bare BTF to OUT instead"},
	{OPTION_BASE, "btf_base", "BASE", "Write split BTF, for a module of the kernel BASE"},
	{OPTION_FEATURES, "btf_features", "LIST", "Use just these features, or with a + these too"},
	{OPTION_STRICT_FEATURES, "btf_features_strict", "LIST",
	 "The same, but refuse an unknown one"},
	{OPTION_LIST_FEATURES, "supported_btf_features", NULL, "Print the features"},
	{TURNS_ON + FLOATS, "btf_gen_floats", NULL, "Write floats as such, not as integers"},
	{TURNS_ON + FLOATS + ENCODE_FORCE, "btf_gen_all", NULL, "The same"},
	{TURNS_ON + OPTIMIZED_FUNCTIONS, "btf_gen_optimized", NULL,
	 "List clones that take their source's arguments"},
	{TURNS_ON + ATTRIBUTES, "btf_attributes", NULL, "Mark the arena pointers of kfuncs"},
	{TURNS_ON + ALL_VARIABLES, "encode_btf_global_vars", NULL,
	 "List all variables, not just per-CPU ones"},
	{TURNS_OFF + PER_CPU_VARIABLES, "skip_encoding_btf_vars", NULL, "List no variables"},
	{TURNS_OFF + DECL_TAGS + KFUNC_TAGS, "skip_encoding_btf_decl_tag", NULL,
	 "Leave out declaration tags"},
	{TURNS_OFF + TYPE_TAGS, "skip_encoding_btf_type_tag", NULL, "Leave out type tags"},
	{TURNS_OFF + ENUM64, "skip_encoding_btf_enum64", NULL, "Keep enumerators to 32 bits"},
	{TURNS_ON + CONSISTENT_FUNCTIONS, "skip_encoding_btf_inconsistent_proto", NULL,
	 "Always so"},
	{TURNS_ON + ENCODE_FORCE, "btf_encode_force", NULL,
	 "Always so: an invalid name is left out"},
	{TURNS_ON + REPRODUCIBLE, "reproducible_build", NULL, "Always so"},
	{OPTION_LANGUAGES, "lang_exclude", "LIST", "Only C is ever converted"},
	{'F', "format_path", "LIST", "Only dwarf is read"},
	{'j', "jobs", "[N]", "Use N threads, or one for each CPU; the default is one"},
	{'V', "verbose", NULL, "List each thing that is left out"},
	{OPTION_STRICT, "strict", NULL, "Fail if anything is"},
	{OPTION_STATS, "stats", NULL, "Print counts, the ledger, sizes and times"},
	{OPTION_NUMERIC_VERSION, "numeric_version", NULL, "Print pahole's version as one number"},
	{0},
};

struct options {
	struct arguments arguments;
	struct kept_facts keeps; /* as pahole would, with the features that were chosen */
	const char *detached, *base;
	ancestor_list ancestors;
	uint32_t features, threads;
	bool encodes, has_feature_list, has_answered;
	bool verbose, strict, stats;
};

static bool is_word(const char *word, size_t length, const char *name)
{
	return strncmp(word, name, length) == 0 && !name[length];
}

static bool take_features(struct options *options, const char *list, bool is_strict,
			  struct error *err)
{
	if (!options->has_feature_list)
		options->features = 0;
	options->has_feature_list = true;
	options->features |= *list == '+' ? DEFAULT_FEATURES : 0;
	for (list += *list == '+'; *list; list += strspn(list, ",")) {
		const size_t length = strcspn(list, ",");
		uint32_t named = is_word(list, length, "default") || is_word(list, length, "all")
					 ? DEFAULT_FEATURES
					 : 0;

		for (size_t bit = 0; bit < COUNT_OF(feature_names); bit++)
			named |= is_word(list, length, feature_names[bit]) ? 1U << bit : 0;
		if (!named && is_strict)
			return error_set(err, "the feature '%.*s' is not supported", (int)length,
					 list);
		options->features |= named;
		list += length;
	}
	return true;
}

static void answer(struct options *options, int id)
{
	options->has_answered = true;
	for (const char *digit = PAHOLE_VERSION; id == OPTION_NUMERIC_VERSION && *digit; digit++)
		if (*digit >= '0' && *digit <= '9')
			putchar(*digit);
	for (size_t bit = 0; id == OPTION_LIST_FEATURES && bit < COUNT_OF(feature_names); bit++)
		printf("%s%s", bit ? "," : "", feature_names[bit]);
	putchar('\n');
}

static bool take(void *context, int id, const char *value, struct error *err)
{
	struct options *options = context;

	switch (id) {
	case OPTION_FEATURES:
	case OPTION_STRICT_FEATURES:
		return take_features(options, value, id == OPTION_STRICT_FEATURES, err);
	case OPTION_LIST_FEATURES:
	case OPTION_NUMERIC_VERSION:
		answer(options, id);
		return true;
	case OPTION_BASE:
		parent_name_next(&options->base, options->ancestors, value);
		return true;
	case 'j':
		options->threads = parallel_cpu_count();
		return !value || parse_count("-j", value, &options->threads, err);
	case 'F':
		return strstr(value, "dwarf") ||
		       error_set(err, "only dwarf can be read, not '%s'", value);
	default:
		options->detached = id == OPTION_DETACHED ? value : options->detached;
		options->encodes |= id == 'J' || id == OPTION_DETACHED;
		options->verbose |= id == 'V';
		options->strict |= id == OPTION_STRICT;
		options->stats |= id == OPTION_STATS;
		options->features |= id & TURNS_ON ? (uint32_t)(id - TURNS_ON) : 0;
		options->features &= ~(id & TURNS_OFF ? (uint32_t)(id - TURNS_OFF) : 0);
		return true;
	}
}

static const struct command command = {
	.usage = "-J [OPTION]... FILE...",
	.summary =
		"Add BTF, made from its DWARF, to a kernel, a module or any other ELF file.\n"
		"The options are pahole's, and --version names the pahole that this stands in for.",
	.examples = "  make PAHOLE=btfconvert                      in Linux's source tree\n"
		    "  btfconvert -J --btf_base vmlinux module.ko\n"
		    "  btfconvert --btf_encode_detached=vmlinux.btf --btf_features=default -j "
		    "vmlinux\n",
	.version = PAHOLE_VERSION,
	.tables = {specs},
	.take = take,
};

static bool settle(const void *context, struct target target, struct settings *settings,
		   struct error *err)
{
	const struct options *options = context;
	const uint32_t features = options->features;

	(void)err;
	target.format = &format_btf;
	*settings = (struct settings){
		.target = target,
		.keeps = &options->keeps,
		.base_use = options->base ? BASE_PARENT : BASE_NONE,
		.variables = features & ALL_VARIABLES	    ? VARIABLES_ALL
			     : features & PER_CPU_VARIABLES ? VARIABLES_PER_CPU
							    : VARIABLES_NONE,
		.lists_clones = features & OPTIMIZED_FUNCTIONS,
		.tags_kfuncs = features & KFUNC_TAGS,
		.tags_arenas = features & ATTRIBUTES,
		.has_layout_table = features & LAYOUT,
		.distills_base = options->base && !options->detached && (features & DISTILLED_BASE),
		.raw = options->detached};
	return true;
}

/* Every kernel has functions that cannot be listed, and its build must not warn each time. */
static bool review(const void *context, const char *path, const loss_list *losses,
		   struct error *err)
{
	const struct options *options = context;
	SCOPED loss_list shown = {0};

	EACH (loss, losses)
		if (options->verbose || options->strict || loss->kind == LOSS_TYPE ||
		    loss->kind == LOSS_ENUMERATOR)
			vec_push(&shown, *loss);
	return !shown.count ||
	       report_losses(&shown, path, options->verbose ? NULL : "-V", options->strict, err);
}

static void finish(const void *context, struct run *run)
{
	if (((const struct options *)context)->stats)
		stats_print(run);
}

static void choose_kept_facts(struct options *options)
{
	options->keeps = format_btf.keeps;
	/* pahole must find a module's types in our kernel's. A module of ours follows its base. */
	options->keeps.int_indexes = options->keeps.spelling = true;
	options->keeps.qualifiers = !options->base;
	options->keeps.true_signatures = options->features & TRUE_SIGNATURES;
	options->keeps.floats_are_integers = !(options->features & FLOATS);
	options->keeps.decl_tags = options->features & DECL_TAGS;
	options->keeps.type_tags = options->features & TYPE_TAGS;
	options->keeps.wide_enumerators = options->features & ENUM64;
}

static enum exit_status run(struct options *options)
{
	const struct client client = {.context = options,
				      .settle = settle,
				      .review = review,
				      .finish = finish,
				      .warnings = standard_error,
				      .is_strict = options->strict};
	const struct convert_request request = {.client = &client,
						.input.folders.root = SYSTEM_DEBUG_ROOT,
						.takes_compiler_types = true,
						.base = options->base,
						.ancestors = options->ancestors,
						.is_raw = options->detached};
	const struct team team = {0, MIN(options->threads, (uint32_t)MAX_THREADS)};
	enum exit_status status = EXIT_OK;
	struct error err;

	if (options->has_answered)
		return flush_output() ? EXIT_OK : EXIT_FAILED;
	if (!options->encodes)
		return usage_error("give -J or --btf_encode_detached; ctfdump shows types");
	if (!options->arguments.operands.count ||
	    (options->detached && options->arguments.operands.count > 1))
		return usage_error(options->detached ? "give one input file" : "no input file");
	choose_kept_facts(options);
	linked_files files = hard_links_group(options->arguments.operands.items,
					      options->arguments.operands.count);

	EACH (file, &files) {
		if (options->detached ? convert_path(&request, file->names.items[0],
						     options->detached, team, &err)
				      : convert_in_place(&request, file, team, &err))
			continue;
		report_error(&err);
		status = EXIT_FAILED;
	}
	hard_links_free(&files);
	return status;
}

int main(int argc, char **argv)
{
	static remedy_table remedies = {[ERROR_NO_DWARF] = "compile with -g or -gbtf"};
	struct options options = {.features = INITIAL_FEATURES, .threads = 1};
	enum exit_status status;

	process_init("btfconvert", EXIT_FAILED, remedies);
	if (arguments_parse(&options.arguments, &command, &options, argc, argv, &status))
		status = run(&options);
	arguments_free(&options.arguments);
	return (int)status;
}
