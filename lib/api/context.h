#pragma once

#include "common/format/format.h"
#include "lib/api/errors.h"

/* A zeroed one has the defaults. */
struct ctfkit_context {
	uint32_t threads;
	void (*handler)(const ctfkit_error *warning, void *data);
	void *data;
	const struct format *format;
};

/* A copy, or the defaults for NULL. */
static inline ctfkit_context context_value(const ctfkit_context *context)
{
	return context ? *context : (ctfkit_context){0};
}

/* It borrows the context. */
struct warning_sink context_warnings(ctfkit_context *context);
