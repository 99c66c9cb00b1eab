/* ctfconvert: adds CTF, made from its DWARF, to an ELF file. */
#include "common/elf/linux.h"
#include "lib/convert/convert.h"
#include "tools/cli/arguments.h"
#include "tools/cli/output_options.h"
#include "tools/cli/run_report.h"
#include "tools/convert_batch.h"

struct convert_options {
	struct arguments arguments;
	struct output_options output;
	struct convert_request request;
	struct client client; /* the request's */
	struct meter meter;
	const char *builtin_ranges, *excused_path;
};

static remedy_table remedies = {
	[ERROR_NO_C] = "-i leaves such a file alone",
	[ERROR_NO_DWARF] = "compile with -g, or give --debug-file",
	[ERROR_NOTHING_DESCRIBED] = "give -m if it has nothing to describe",
	[ERROR_SOURCE_LACKS_DWARF] = "compile it with -g, or give -m",
	[ERROR_NEEDS_LINKING] = "run ctfconvert on the linked file",
	OUTPUT_REMEDIES,
};

enum {
	OPTION_DEBUG_FILE = FIRST_PROGRAM_OPTION,
	OPTION_DEBUG_DIR,
	OPTION_DWARF_READER,
	OPTION_EXCLUDE_FROM_LINK,
	OPTION_KERNEL,
	OPTION_BUILTIN_RANGES,
};

static const struct option_spec specs[] = {
	{'o', "output", "OUT", "Write to OUT instead of changing FILE"},
	{OPTION_EXCLUDE_FROM_LINK, "exclude-from-link", NULL,
	 "Keep an object's CTF from the linker"},
	{OPTION_KERNEL, "kernel", NULL, "Make one archive for Linux and its modules"},
	{OPTION_BUILTIN_RANGES, "builtin-ranges", "FILE",
	 "With --kernel: its modules.builtin.ranges"},
	{OPTION_DEBUG_FILE, "debug-file", "PATH", "Take the DWARF from PATH"},
	{OPTION_DEBUG_DIR, "debug-dir", "DIR", "Seek debug files in DIR, not /usr/lib/debug"},
	{OPTION_DWARF_READER, "dwarf-reader", "READER", "auto or libdwarf"},
	{'i', NULL, NULL, "Leave a file with no C in it alone"},
	{'m', NULL, NULL, "Allow C that has no DWARF"},
	{'M', NULL, "LIST", "The same, for the sources named in LIST"},
	{'f', NULL, NULL, "illumos: try even if no source is named .c"},
	{'k', NULL, NULL, "Ignored: a failure never removes a file"},
	{'b', NULL, "N", "Ignored: there are no batches"},
	{'X', NULL, NULL, "illumos: append cpu_m to the kernel's struct cpu"},
	{0},
};

static bool take(void *context, int id, const char *value, struct error *err)
{
	static const char *const readers[] = {"auto", "libdwarf", NULL};
	struct convert_options *options = context;
	uint32_t ignored;
	int choice = 0;

	switch (id) {
	case OPTION_EXCLUDE_FROM_LINK:
		options->output.settings.exclude_from_link = true;
		return true;
	case OPTION_KERNEL:
		options->output.settings.kernel = options->request.input.unpacks = true;
		return true;
	case OPTION_BUILTIN_RANGES:
		options->builtin_ranges = value;
		return true;
	case OPTION_DEBUG_FILE:
		options->request.input.debug_file = value;
		return true;
	case OPTION_DEBUG_DIR:
		options->request.input.folders.root = value;
		return true;
	case OPTION_DWARF_READER:
		if (!parse_choice("--dwarf-reader", value, readers, &choice, err))
			return false;
		options->request.use_libdwarf = choice;
		return !choice || HAVE_LIBDWARF || error_set(err, "this build has no libdwarf");
	case 'M':
		options->excused_path = value;
		return true;
	case 'b':
		return parse_count("-b", value, &ignored, err);
	case 'i':
	case 'm':
	case 'f':
	case 'k':
	case 'X':
		options->request.ignore_non_c |= id == 'i';
		options->request.allow_missing_dwarf |= id == 'm';
		options->request.force |= id == 'f';
		options->output.settings.extends_cpu |= id == 'X';
		return true;
	default:
		return output_options_take(&options->output, id, value, err);
	}
}

static const struct command command = {
	.usage = "[OPTION]... FILE|FOLDER...",
	.summary = "Add CTF, made from its DWARF, to each ELF object, program or library.",
	.examples = "  ctfconvert prog                         a linked file, in one step\n"
		    "  ctfconvert debian/tmp                   all that a package installs\n"
		    "  ctfconvert --exclude-from-link a.o b.o  objects, for ctfmerge to merge\n"
		    "  ctfconvert --raw -o libc.ctf /usr/lib/x86_64-linux-gnu/libc.so.6\n"
		    "  ctfconvert --kernel -o vmlinux.ctfa vmlinux modules/\n",
	.tables = {specs, output_option_specs},
	.take = take,
};

static bool imply_kernel_layout(struct output_options *output, struct error *err)
{
	struct settings *settings = &output->settings;

	if (settings->no_variables)
		return error_set(err, "--kernel keeps symbols in the variable section, so it "
				      "cannot go with --no-variables");
	output->gnu_only = "kernel";
	if (!settings->target.format)
		settings->target.format = &format_gnu;
	settings->wraps_in_elf = !settings->raw;
	settings->raw = settings->share_duplicated = true;
	if (!settings->parent_name)
		settings->parent_name = LINUX_PARENT_NAME;
	return true;
}

static bool check(struct convert_options *options, struct error *err)
{
	const uint32_t count = options->arguments.operands.count;
	const bool is_kernel = options->output.settings.kernel;

	if (!count)
		return error_set(err, "no input file");
	if (count > 1 && options->output.output && !is_kernel)
		return error_set(err, "-o takes one input file; ctfmerge joins several");
	if (!is_kernel && path_is_directory(*options->arguments.operands.items) &&
	    (options->output.output || options->request.input.debug_file))
		return error_set(err,
				 "a folder is converted in place, so -o and --debug-file do not "
				 "go with it");
	if (count > 1 && options->request.input.debug_file)
		return error_set(err, "--debug-file takes one input file");
	if (options->builtin_ranges && !is_kernel)
		return error_set(err, "--builtin-ranges needs --kernel");
	return (!is_kernel || imply_kernel_layout(&options->output, err)) &&
	       output_options_finish(&options->output, err);
}

static bool run(struct convert_options *options)
{
	const struct output_options *output = &options->output;
	const struct arguments *arguments = &options->arguments;
	const bool is_batch =
		!output->settings.kernel &&
		(arguments->operands.count > 1 || path_is_directory(*arguments->operands.items));
	const struct progress *progress =
		meter_start(&options->meter, is_batch ? "converting" : "reading DWARF");
	struct convert_request *request = &options->request;
	struct error err;

	options->client = output_options_client(output, is_batch ? NULL : progress);
	request->client = &options->client;
	request->is_raw = output->settings.raw;
	/* Only NetBSD's rules give -g in the illumos format, and expect no more of such a file. */
	request->allow_empty = output->debug == DEBUG_KEEP;
	bool ok = !options->excused_path ||
		  word_file_read(&request->excused, options->excused_path, WORDS, &err);

	if (ok && !output->settings.kernel)
		return convert_operands(request, arguments, output, is_batch ? progress : NULL);
	ok = ok && convert_kernel(request, arguments->operands.items, arguments->operands.count,
				  options->builtin_ranges, output->output,
				  (struct team){0, output->threads}, &err);
	if (!ok)
		report_error(&err);
	return ok;
}

int main(int argc, char **argv)
{
	process_init("ctfconvert", EXIT_FAILED, remedies);
	SCOPED char *cache = find_debuginfod_cache();
	struct convert_options options = {
		.request.input.folders = {SYSTEM_DEBUG_ROOT, cache, NULL}};
	enum exit_status status;
	struct error err;

	if (arguments_parse(&options.arguments, &command, &options, argc, argv, &status))
		status = !check(&options, &err) ? usage_error(err.message)
			 : run(&options)	? EXIT_OK
						: EXIT_FAILED;
	word_file_free(&options.request.excused);
	arguments_free(&options.arguments);
	return (int)status;
}
