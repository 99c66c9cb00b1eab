/* What to do about a file that has no C, or C without DWARF. The dialects' users differ on this. */
#pragma once

#include "common/model/settings.h"
#include "convert/converter.h"
#include "tools/convert_options.h"

enum verdict { VERDICT_WRITE, VERDICT_LEAVE_ALONE, VERDICT_FAIL };

struct evidence {
	const struct convert_options *options;
	const struct settings *settings;
	const struct strings *strings;
	const struct input *input;
	const struct symtab *symtab;
	const struct conversion_summary *converted; /* zeroed if the input has no DWARF */
};

/* May print a warning. With VERDICT_FAIL, sets an error that names the file. */
enum verdict judge_input(const struct evidence *evidence, struct error *err);
