/* ctfmerge's command line. */
#pragma once

#include "tools/cli/output_options.h"

struct merge_options {
	struct arguments arguments;
	struct output_options output;
	const char *base, *base_label; /* -d or -w, and -D */
	const char *unit_map;
	bool copy;
	bool require_ctf, allow_missing_ctf;
};

/* As arguments_parse(). Free `options->arguments` either way. */
bool merge_options_parse(struct merge_options *options, int argc, char **argv,
			 enum exit_status *status);
