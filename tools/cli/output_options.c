#include "tools/cli/output_options.h"

#include "tools/cli/run_report.h"

enum {
	OPTION_FORMAT = FIRST_LONG_OPTION,
	OPTION_RAW,
	OPTION_NO_COMPRESS,
	OPTION_STRICT,
	OPTION_STATS,
	OPTION_STRIP_DEBUG,
	/* The rest are for GNU CTF alone. */
	OPTION_SYMTYPETAB,
	OPTION_NO_VARIABLES,
	OPTION_EXTERNAL_STRINGS,
	OPTION_REVERSE_DIMENSIONS,
	OPTION_SHARE,
	OPTION_PARENT_NAME,
	OPTION_FULL_UNIT_NAMES,
};

const struct option_spec output_option_specs[] = {
	{OPTION_FORMAT, "format", "FORMAT", "gnu, freebsd, netbsd, illumos or btf"},
	{OPTION_RAW, "raw", NULL, "Write bare CTF to OUT, not an ELF section"},
	{'j', "jobs", "N", "Use N threads (default: one for each CPU)"},
	{'l', "label", "LABEL", "Label the types"},
	{'L', NULL, "VARIABLE", "Take the label from the environment"},
	{'g', NULL, NULL, "Keep the DWARF (default, but for BSD with a label)"},
	{OPTION_STRIP_DEBUG, "strip-debug", NULL, "Drop the DWARF"},
	{'s', NULL, NULL, "illumos: cut long enums; BSDs: use .dynsym"},
	{OPTION_NO_COMPRESS, "no-compress", NULL, "Do not compress"},
	{OPTION_SYMTYPETAB, "symtypetab", "FORM", "gnu: auto, indexed or unindexed"},
	{OPTION_NO_VARIABLES, "no-variables", NULL, "gnu: leave out the variable section"},
	{OPTION_EXTERNAL_STRINGS, "external-strings", NULL,
	 "gnu: refer to .dynstr for names that it holds"},
	{OPTION_REVERSE_DIMENSIONS, "reverse-dimensions", NULL, "gnu: nest arrays as GCC 12 did"},
	{OPTION_SHARE, "share", "WHICH", "gnu: share unconflicted or duplicated types"},
	{OPTION_PARENT_NAME, "parent-name", "NAME", "gnu: name the parent (default: .ctf)"},
	{OPTION_FULL_UNIT_NAMES, "full-unit-names", NULL,
	 "gnu: name units with their build folders"},
	{OPTION_STRICT, "strict", NULL, "Fail if anything cannot be represented"},
	{'v', "verbose", NULL, "List each thing that cannot be represented"},
	{OPTION_STATS, "stats", NULL, "Print counts, conflicts, sizes and times"},
	{0},
};

static bool take_gnu_option(struct output_options *options, int id, const char *value,
			    struct error *err)
{
	static const char *const forms[] = {"auto", "indexed", "unindexed", NULL};
	static const char *const shares[] = {"unconflicted", "duplicated", NULL};
	struct settings *settings = &options->settings;
	int choice = 0;

	for (const struct option_spec *spec = output_option_specs; spec->id; spec++)
		if (spec->id == id)
			options->gnu_only = spec->name;
	settings->no_variables |= id == OPTION_NO_VARIABLES;
	settings->external_strings |= id == OPTION_EXTERNAL_STRINGS;
	settings->full_unit_names |= id == OPTION_FULL_UNIT_NAMES;
	settings->reverse_dimensions |= id == OPTION_REVERSE_DIMENSIONS;
	if (id == OPTION_SYMTYPETAB) {
		if (!parse_choice("--symtypetab", value, forms, &choice, err))
			return false;
		settings->symtypetab = (enum symtypetab_form)choice;
	} else if (id == OPTION_SHARE) {
		if (!parse_choice("--share", value, shares, &choice, err))
			return false;
		settings->share_duplicated = choice;
	} else if (id == OPTION_PARENT_NAME) {
		settings->parent_name = value;
		return *value || error_set(err, "--parent-name needs a name");
	}
	return true;
}

bool output_options_take(struct output_options *options, int id, const char *value,
			 struct error *err)
{
	struct settings *settings = &options->settings;

	switch (id) {
	case 'o':
		options->output = value;
		return *value || error_set(err, "-o needs a file name");
	case 'j':
		return parse_count("-j", value, &options->threads, err);
	case 'l':
	case 'L':
		settings->is_in_system_build = true;
		settings->label = id == 'l' ? value : getenv(value);
		if (settings->label && !*settings->label)
			settings->label = NULL;
		return true;
	case 'g':
	case OPTION_STRIP_DEBUG:
		options->debug = id == 'g' ? DEBUG_KEEP : DEBUG_STRIP;
		return true;
	case OPTION_FORMAT:
		return parse_format("--format", value, &settings->target.format, err);
	default:
		options->letter_s |= id == 's';
		options->verbose |= id == 'v';
		options->strict |= id == OPTION_STRICT;
		options->stats |= id == OPTION_STATS;
		settings->raw |= id == OPTION_RAW;
		settings->no_compress |= id == OPTION_NO_COMPRESS;
		return id < OPTION_SYMTYPETAB || take_gnu_option(options, id, value, err);
	}
}

static bool check_dialect(const struct output_options *options, const struct format *format,
			  struct error *err)
{
	if (options->gnu_only && !format->has_archives)
		return error_set(err, "--%s is for the gnu format, not %s", options->gnu_only,
				 format->name);
	return true;
}

bool output_options_finish(struct output_options *options, struct error *err)
{
	const struct settings *settings = &options->settings;

	options->threads = options->threads ? MIN(options->threads, (uint32_t)MAX_THREADS)
					    : parallel_cpu_count();
	if (settings->raw && !options->output)
		return error_set(err, "--%s needs -o OUT", settings->kernel ? "kernel" : "raw");
	if (settings->raw && settings->external_strings)
		return error_set(err, "--external-strings needs an ELF file around the CTF, so it "
				      "cannot go with --raw");
	return !settings->target.format || check_dialect(options, settings->target.format, err);
}

static bool settle(const void *context, struct target target, struct settings *settings,
		   struct error *err)
{
	const struct output_options *options = context;

	if (options->settings.target.format)
		target.format = options->settings.target.format;
	*settings = options->settings;
	settings->target = target;
	settings->strip_debug =
		options->debug == DEBUG_STRIP ||
		(options->debug == DEBUG_BY_FORMAT && target.format->dialect.strips_debug &&
		 settings->is_in_system_build && !getenv("STRIPSTABS_KEEP_STABS"));
	settings->cut_enums = options->letter_s && target.format->dialect.can_cut_enums;
	settings->use_dynsym = options->letter_s && target.format->dialect.can_follow_dynsym;
	return check_dialect(options, target.format, err);
}

static bool review(const void *context, const char *path, const loss_list *losses,
		   struct error *err)
{
	const struct output_options *options = context;

	return report_losses(losses, path, options->verbose ? NULL : "-v", options->strict, err);
}

static void finish(const void *context, struct run *run)
{
	const struct output_options *options = context;

	if (options->stats)
		stats_print(run);
}

struct client output_options_client(const struct output_options *options,
				    const struct progress *progress)
{
	return (struct client){.context = options,
			       .settle = settle,
			       .review = review,
			       .finish = finish,
			       .warnings = standard_error,
			       .progress = progress,
			       .is_strict = options->strict};
}
