#include "tools/convert_options.h"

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
	{'X', NULL, NULL, "Ignored: struct cpu is left as declared"},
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
		options->output.settings.kernel = options->input.unpacks = true;
		return true;
	case OPTION_BUILTIN_RANGES:
		options->builtin_ranges = value;
		return true;
	case OPTION_DEBUG_FILE:
		options->input.debug_file = value;
		return true;
	case OPTION_DEBUG_DIR:
		options->input.folders.root = value;
		return true;
	case OPTION_DWARF_READER:
		if (!parse_choice("--dwarf-reader", value, readers, &choice, err))
			return false;
		options->use_libdwarf = choice;
		return true;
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
		options->ignore_non_c |= id == 'i';
		options->allow_missing_dwarf |= id == 'm';
		options->force |= id == 'f';
		return true;
	default:
		return output_options_take(&options->output, id, value, err);
	}
}

static const struct command command = {
	.usage = "[OPTION]... FILE...",
	.summary = "Add CTF, made from its DWARF, to each ELF object, program or library.",
	.examples = "  ctfconvert prog                         a linked file, in one step\n"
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
	settings->raw = settings->share_duplicated = true;
	if (!settings->parent_name)
		settings->parent_name = "shared_ctf";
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
	if (count > 1 && options->input.debug_file)
		return error_set(err, "--debug-file takes one input file");
	if (options->builtin_ranges && !is_kernel)
		return error_set(err, "--builtin-ranges needs --kernel");
	return (!is_kernel || imply_kernel_layout(&options->output, err)) &&
	       output_options_finish(&options->output, err);
}

/* Where debuginfod's clients, such as gdb, keep what they have fetched. */
static char *find_debuginfod_cache(void)
{
	const char *given = getenv("DEBUGINFOD_CACHE_PATH"), *caches = getenv("XDG_CACHE_HOME");
	const char *home = getenv("HOME");

	if (given && *given)
		return text_format("%s", given);
	char *old = text_format("%s/.debuginfod_client_cache", home ? home : "");

	if (path_is_directory(old))
		return old;
	free(old);
	if (caches && *caches)
		return text_format("%s/debuginfod_client", caches);
	return home ? text_format("%s/.cache/debuginfod_client", home) : NULL;
}

bool convert_options_parse(struct convert_options *options, int argc, char **argv,
			   enum exit_status *status)
{
	struct error err;

	*options = (struct convert_options){.debug_cache = find_debuginfod_cache()};
	options->input.folders = (struct debug_folders){SYSTEM_DEBUG_ROOT, options->debug_cache};
	if (!arguments_parse(&options->arguments, &command, options, argc, argv, status))
		return false;
	if (!check(options, &err)) {
		*status = usage_error(err.message);
	} else if (options->excused_path &&
		   !word_file_read(&options->excused, options->excused_path, WORDS, &err)) {
		report("%s", err.message);
		*status = EXIT_FAILED;
	}
	return *status == EXIT_OK;
}

void convert_options_free(struct convert_options *options)
{
	free(options->debug_cache);
	word_file_free(&options->excused);
	arguments_free(&options->arguments);
}
