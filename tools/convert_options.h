/* ctfconvert's command line. */
#pragma once

#include "common/base/word_file.h"
#include "convert/input.h"
#include "tools/cli/output_options.h"

struct convert_options {
	struct arguments arguments;
	struct output_options output;
	struct input_options input;
	bool use_libdwarf;
	bool ignore_non_c, force, allow_missing_dwarf;
	const char *builtin_ranges;
	char *debug_cache;
	const char *excused_path;
	struct word_file excused; /* sources that may lack DWARF */
};

/* As arguments_parse(). */
bool convert_options_parse(struct convert_options *options, int argc, char **argv,
			   enum exit_status *status);
void convert_options_free(struct convert_options *options);
