#include "tools/merge_options.h"

enum { OPTION_CU_MAP = FIRST_PROGRAM_OPTION };

static const struct option_spec specs[] = {
	{'o', "output", "OUT", "The linked file; with --raw, a new file"},
	{'d', NULL, "PARENT", "Write a child holding only what PARENT lacks"},
	{'D', NULL, "LABEL", "Use PARENT's types only up to LABEL"},
	{'w', NULL, "BASE", "Add to BASE's types, keeping their ids"},
	{'c', NULL, NULL, "Copy the CTF of one file to another"},
	{OPTION_CU_MAP, "cu-map", "FILE", "gnu: group units by lines of UNIT CHILD"},
	{'t', NULL, NULL, "Fail if a C input has no CTF"},
	{'m', NULL, NULL, "Allow C inputs that have no CTF"},
	{'f', NULL, NULL, "Ignored: hidden globals always get their types"},
	{0},
};

static bool take(void *context, int id, const char *value, struct error *err)
{
	struct merge_options *options = context;
	enum base_use *use = &options->output.settings.base_use;

	switch (id) {
	case 'd':
	case 'w':
		if (*use == (id == 'd' ? BASE_EXTEND : BASE_PARENT))
			return error_set(err, "-d and -w exclude each other");
		*use = id == 'd' ? BASE_PARENT : BASE_EXTEND;
		options->base = value;
		return true;
	case 'D':
		options->base_label = value;
		return true;
	case OPTION_CU_MAP:
		options->unit_map = value;
		options->output.gnu_only = "cu-map";
		return true;
	case 'c':
	case 't':
	case 'm':
	case 'f':
		options->copy |= id == 'c';
		options->require_ctf |= id == 't';
		options->allow_missing_ctf |= id == 'm';
		return true;
	default:
		return output_options_take(&options->output, id, value, err);
	}
}

static const struct command command = {
	.usage = "[OPTION]... -o OUT [INPUT]...\n   or: ctfmerge [-g] -c SRC DST",
	.summary = "Merge the CTF of objects, libraries and raw files into the linked file OUT.\n"
		   "With no inputs, merge the dictionaries that the linker left in OUT.",
	.examples = "  ctfmerge -o prog a.o b.o libx.a        after linking, with any linker\n"
		    "  ctfmerge -o prog                       mend what gold, lld or mold joined\n"
		    "  ctfmerge -d vmlinux.ctfa -o m.ko m.o   a module against its kernel\n"
		    "  ctfmerge --format=gnu --raw -o out in  translate from another dialect\n",
	.tables = {specs, output_option_specs},
	.take = take,
};

static bool check(struct merge_options *options, struct error *err)
{
	const struct settings *settings = &options->output.settings;
	const uint32_t count = options->arguments.operands.count;

	if (options->copy &&
	    (count != 2 || options->output.output || options->base || settings->raw))
		return error_set(err, "-c takes SRC and DST, and none of -o, -d, -w and --raw");
	if (!options->copy && !options->output.output)
		return error_set(err, "no output file: give -o OUT");
	if (settings->raw && !count)
		return error_set(err, "--raw needs an input file");
	if (options->base_label && settings->base_use != BASE_PARENT)
		return error_set(err, "-D needs -d");
	if (options->base && (options->unit_map || settings->share_duplicated))
		return error_set(err, "-d and -w make one dictionary, so they cannot go with "
				      "--cu-map or --share=duplicated");
	if (settings->raw && settings->symtypetab == SYMTYPETAB_UNINDEXED)
		return error_set(err, "--symtypetab=unindexed follows OUT's symbol table, so it "
				      "cannot go with --raw");
	return output_options_finish(&options->output, err);
}

bool merge_options_parse(struct merge_options *options, int argc, char **argv,
			 enum exit_status *status)
{
	struct error err;

	*options = (struct merge_options){0};
	if (!arguments_parse(&options->arguments, &command, options, argc, argv, status))
		return false;
	if (!check(options, &err))
		*status = usage_error(err.message);
	return *status == EXIT_OK;
}
