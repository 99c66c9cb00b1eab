/* Prints a C header that GCC and Clang compile to the layouts that the input states. */
#pragma once

#include "reader/types.h"

struct header_request {
	const char *const *types; /* if there are any, only these, what they need, and no symbols */
	uint32_t type_count;
	bool preserves_access; /* for BPF's CO-RE; there are then no symbols either */
};

/* Errors do not name the file. */
bool header_print(FILE *out, struct types *types, const struct header_request *request,
		  const struct warning_sink *warnings, struct error *err);
