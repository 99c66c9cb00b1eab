#include "tools/cli/library_calls.h"

#include "lib/api/context.h"

/* The remedies go by the stages' codes, which are finer than the header's. */
static bool succeeded(ctfkit_error *error, struct error *err)
{
	if (!error)
		return true;
	*err = error->cause;
	ctfkit_error_free(error);
	return false;
}

bool library_convert(const struct convert_request *request, const char *path, const char *output,
		     uint32_t threads, struct error *err)
{
	const ctfkit_context context = {.threads = threads, .program_convert = request};

	return succeeded(ctfkit_convert(&context, path, output, 0), err);
}

bool library_merge(const struct link_request *request, struct error *err)
{
	const ctfkit_context context = {.threads = request->team.size, .program_merge = request};

	return succeeded(
		ctfkit_merge(&context, request->inputs, request->input_count, request->output, 0),
		err);
}
