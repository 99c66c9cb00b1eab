#include "lib/api/internal.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const ctfkit_error no_memory = {CTFKIT_NO_MEMORY, {ERROR_SYSTEM, "out of memory"}};

ctfkit_error *const api_no_memory = (ctfkit_error *)&no_memory;

static enum ctfkit_code public_code(enum error_code code)
{
	switch (code) {
	case ERROR_SYSTEM:
	case ERROR_NO_OUTPUT:
		return CTFKIT_SYSTEM;
	case ERROR_NO_C:
	case ERROR_NO_DWARF:
	case ERROR_NOTHING_DESCRIBED:
	case ERROR_SOURCE_LACKS_DWARF:
	case ERROR_NEEDS_LINKING:
	case ERROR_NO_CTF:
	case ERROR_INPUT_LACKS_CTF:
	case ERROR_UNCONVERTED_UNITS:
		return CTFKIT_NO_TYPES;
	case ERROR_NO_PARENT:
	case ERROR_WRONG_PARENT:
	case ERROR_PARENT_LABEL:
		return CTFKIT_NO_PARENT;
	case ERROR_TOO_MANY_TYPES:
	case ERROR_TOO_MANY_MEMBERS:
	case ERROR_TOO_MANY_ENUMERATORS:
		return CTFKIT_CANNOT_HOLD;
	default:
		return CTFKIT_BAD_INPUT;
	}
}

ctfkit_error api_error_value(const struct error *cause)
{
	return (ctfkit_error){public_code(cause->code), *cause};
}

ctfkit_error *api_error_from(const struct error *cause)
{
	ctfkit_error *error = malloc(sizeof *error);

	if (!error)
		return api_no_memory;
	*error = api_error_value(cause);
	return error;
}

ctfkit_error *api_error(enum ctfkit_code code, const char *format, ...)
{
	ctfkit_error *error = calloc(1, sizeof *error);
	va_list args;

	if (!error)
		return api_no_memory;
	error->code = code;
	va_start(args, format);
	vsnprintf(error->cause.message, sizeof error->cause.message, format, args);
	va_end(args);
	return error;
}

struct call {
	api_work *work;
	void *context;
	bool ok;
	struct error err;
};

static void make_call(void *context)
{
	struct call *call = context;

	call->ok = call->work(call->context, &call->err);
}

ctfkit_error *api_attempt(struct heap *heap, api_work *work, void *context)
{
	struct call call = {.work = work, .context = context};

	errno = 0;
	if (!attempt(heap, make_call, &call))
		return api_no_memory;
	/* libelf and mmap() allocate for themselves, and report it like any other fault. */
	return call.ok ? NULL : errno == ENOMEM ? api_no_memory : api_error_from(&call.err);
}

enum ctfkit_code ctfkit_error_code(const ctfkit_error *error)
{
	return error ? error->code : CTFKIT_OK;
}

const char *ctfkit_error_message(const ctfkit_error *error)
{
	return error ? error->cause.message : "";
}

void ctfkit_error_free(ctfkit_error *error)
{
	if (error != api_no_memory)
		free(error);
}
