#include "lib/api/internal.h"

#include "common/base/parallel.h"
#include "common/base/vec.h"

const char *ctfkit_version(void)
{
	return CTFKIT_VERSION;
}

ctfkit_error *ctfkit_context_new(ctfkit_context **context)
{
	*context = calloc(1, sizeof **context);
	return *context ? NULL : api_no_memory;
}

void ctfkit_context_free(ctfkit_context *context)
{
	free(context);
}

void ctfkit_context_set_threads(ctfkit_context *context, unsigned count)
{
	context->threads = MIN(count, (unsigned)MAX_THREADS);
}

void ctfkit_context_set_warning_handler(ctfkit_context *context,
					void (*handler)(const ctfkit_error *warning, void *data),
					void *data)
{
	context->handler = handler;
	context->data = data;
}

ctfkit_error *ctfkit_context_set_format(ctfkit_context *context, const char *name)
{
	const struct format *const *row = formats;

	while (*row && (!name || strcmp((*row)->name, name) != 0))
		row++;
	if (name && !*row)
		return api_error(CTFKIT_BAD_ARGUMENT, "no format is named '%s'", name);
	context->format = *row;
	return NULL;
}

static void take_warning(void *argument, const struct error *cause)
{
	const ctfkit_context *context = argument;
	const ctfkit_error warning = api_error_value(cause);

	if (context->handler)
		context->handler(&warning, context->data);
}

struct warning_sink context_warnings(ctfkit_context *context)
{
	return (struct warning_sink){take_warning, context};
}
