#pragma once

#include "lib/api/errors.h"
#include "lib/convert/convert.h"
#include "lib/merge/merge.h"

/* A zeroed one has the defaults. */
struct ctfkit_context {
	uint32_t threads;
	void (*handler)(const ctfkit_error *warning, void *data);
	void *data;
	const struct format *format;
	/*
	 * The programs have options that the header does not promise. They give them here, in place
	 * of the flags, the format and the handler, and see to a lack of memory themselves.
	 */
	const struct convert_request *program_convert;
	const struct link_request *program_merge;
};

/* A copy, or the defaults for NULL. */
static inline ctfkit_context context_value(const ctfkit_context *context)
{
	return context ? *context : (ctfkit_context){0};
}

/* It borrows the context. */
struct warning_sink context_warnings(ctfkit_context *context);
