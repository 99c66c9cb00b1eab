/* ctfmerge: merges CTF at link time. */
#include <glob.h>

#include "lib/merge/merge.h"
#include "tools/cli/output_options.h"
#include "tools/cli/run_report.h"

struct merge_options {
	struct arguments arguments;
	struct output_options output;
	struct link_request request;
	bool copy;
	const char *typed_label;
};

static remedy_table remedies = {
	[ERROR_NO_CTF] = "run ctfconvert first",
	[ERROR_INPUT_LACKS_CTF] = "compile each such input with -g, or give -m",
	[ERROR_UNCONVERTED_UNITS] = "name its object or library too, or give -m",
	[ERROR_STALE_OPERAND] = "link again, or name the objects that were linked",
	[ERROR_NO_PARENT] = "give that file with -d",
	[ERROR_PARENT_LABEL] = "-D accepts it",
	[ERROR_BASE_HAS_CHILDREN] = "give it as an input, not with -w",
	[ERROR_CANNOT_COPY] = "use -o DST SRC",
	[ERROR_AMBIGUOUS_UNIT] = "give ctfconvert --full-unit-names, or keep the DWARF",
	[ERROR_NO_OUTPUT] = "-o names the linked file, or with --raw a new one",
	[ERROR_OUTPUT_IS_BARE] = "give --raw to replace it",
	OUTPUT_REMEDIES,
};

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
	{'S', NULL, "N", "Ignored: there are no merge slots"},
	{0},
};

static bool take(void *context, int id, const char *value, struct error *err)
{
	struct merge_options *options = context;
	enum base_use *use = &options->output.settings.base_use;
	uint32_t ignored;

	switch (id) {
	case 'S':
		return parse_count("-S", value, &ignored, err);
	case 'd':
	case 'w':
		if (*use == (id == 'd' ? BASE_EXTEND : BASE_PARENT))
			return error_set(err, "-d and -w exclude each other");
		*use = id == 'd' ? BASE_PARENT : BASE_EXTEND;
		parent_name_next(&options->request.base, options->request.ancestors, value);
		return true;
	case 'D':
		options->request.base_label = value;
		return true;
	case OPTION_CU_MAP:
		options->request.unit_map = value;
		options->output.gnu_only = "cu-map";
		return true;
	case 'c':
	case 't':
	case 'm':
	case 'f':
		options->copy |= id == 'c';
		options->request.require_ctf |= id == 't';
		options->request.allow_missing_ctf |= id == 'm';
		return true;
	default:
		options->typed_label = id == 'l' ? value : options->typed_label;
		return output_options_take(&options->output, id, value, err);
	}
}

static const struct command command = {
	.usage = "[OPTION]... -o OUT [INPUT]...\n   or: ctfmerge [-g] -c SRC DST",
	.summary = "Merge the CTF of objects, libraries and raw files into the linked file OUT.\n"
		   "What they lack comes from OUT's DWARF.\n"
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
	    (count != 2 || options->output.output || options->request.base || settings->raw))
		return error_set(err, "-c takes SRC and DST, and none of -o, -d, -w and --raw");
	if (!options->copy && !options->output.output)
		return error_set(err, "no output file: give -o OUT");
	if (settings->raw && !count)
		return error_set(err, "--raw needs an input file");
	if (options->request.base_label && settings->base_use != BASE_PARENT)
		return error_set(err, "-D needs -d");
	if (options->request.base && (options->request.unit_map || settings->share_duplicated))
		return error_set(err, "-d and -w make one dictionary, so they cannot go with "
				      "--cu-map or --share=duplicated");
	if (settings->raw && settings->symtypetab == SYMTYPETAB_UNINDEXED)
		return error_set(err, "--symtypetab=unindexed follows OUT's symbol table, so it "
				      "cannot go with --raw");
	return output_options_finish(&options->output, err);
}

/* As when a makefile passes on its $(LDLIBS). */
static void warn_if_label_names_library(const struct merge_options *options)
{
	static const char *const folders[] = {".",	   "*",		 "../*",
					      "/usr/lib*", "/usr/lib/*", "/usr/local/lib"};
	const char *label = options->typed_label;
	glob_t found = {0};

	for (size_t i = 0;
	     label && !strpbrk(label, "*?[/ ") && !found.gl_pathc && i < 2 * COUNT_OF(folders);
	     i++) {
		SCOPED char *pattern =
			text_format("%s/lib%s.%s", folders[i / 2], label, i % 2 ? "so" : "a");

		if (glob(pattern, 0, NULL, &found) == 0)
			warn_about(&standard_error, ERROR_INPUT,
				   options->output.output ? options->output.output : "",
				   "-l%s sets a label; to merge the library, name %s", label,
				   found.gl_pathv[0]);
	}
	globfree(&found);
}

static bool run(const struct merge_options *options)
{
	const struct output_options *output = &options->output;
	struct meter meter;
	const struct client client =
		output_options_client(output, meter_start(&meter, "reading CTF"));
	struct link_request request = options->request;
	struct error err;

	warn_if_label_names_library(options);
	request.client = &client;
	request.inputs = options->arguments.operands.items;
	request.input_count = options->copy ? 1 : options->arguments.operands.count;
	request.output = options->copy ? request.inputs[1] : output->output;
	request.team = (struct team){0, output->threads};
	request.format = output->settings.target.format;
	request.is_raw = output->settings.raw;
	request.base_use = output->settings.base_use;
	if ((options->copy ? link_copy : link_merge)(&request, &err))
		return true;
	report_error(&err);
	return false;
}

int main(int argc, char **argv)
{
	struct merge_options options = {0};
	enum exit_status status;
	struct error err;

	process_init("ctfmerge", EXIT_FAILED, remedies);
	if (arguments_parse(&options.arguments, &command, &options, argc, argv, &status))
		status = !check(&options, &err) ? usage_error(err.message)
			 : run(&options)	? EXIT_OK
						: EXIT_FAILED;
	arguments_free(&options.arguments);
	return (int)status;
}
