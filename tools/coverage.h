/* ctfdump --coverage: how many of each file's exported symbols have a type. */
#pragma once

#include "reader/types.h"
#include "tools/cli/arguments.h"

/* The operands are files and folders. `minimum` is a percentage as it was typed, or NULL. */
enum exit_status coverage_run(const struct arguments *arguments,
			      const struct types_request *request, const char *minimum,
			      bool as_json);
