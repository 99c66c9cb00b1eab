/* What to do about a file that has no C, or C without DWARF. The dialects' users differ on this. */
#pragma once

#include "convert/converter.h"
#include "lib/convert/convert.h"

enum verdict { VERDICT_WRITE, VERDICT_LEAVE_ALONE, VERDICT_FAIL };

struct evidence {
	const struct convert_request *request;
	const struct run *run;
	const struct input *input;
	const struct symtab *symtab;
	const struct conversion_summary *converted; /* zeroed if the input has no DWARF */
};

/* May warn. With VERDICT_FAIL, sets an error that names the file. */
enum verdict judge_input(const struct evidence *evidence, struct error *err);
