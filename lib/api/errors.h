/* The stages' errors as the library's. */
#pragma once

#include "common/base/error.h"
#include "common/base/recovery.h"
#include "lib/api/include/ctfkit.h"

struct ctfkit_error {
	enum ctfkit_code code;
	struct error cause;
};

extern ctfkit_error *const api_no_memory;

ctfkit_error *api_error(enum ctfkit_code code, const char *format, ...) PRINTF_LIKE(2, 3);
ctfkit_error *api_error_from(const struct error *cause);
/* The same as a value, for a warning. */
ctfkit_error api_error_value(const struct error *cause);

typedef bool api_work(void *context, struct error *err);

/* Runs `work` as an attempt on `heap`. */
ctfkit_error *api_attempt(struct heap *heap, api_work *work, void *context);
