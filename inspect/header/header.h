/* Prints a C header that GCC and Clang compile to the layouts that the input states. */
#pragma once

#include "inspect/core/input.h"

/* Errors do not name the file. */
bool header_print(FILE *out, const struct input *input, const struct warning_sink *warnings,
		  struct error *err);
