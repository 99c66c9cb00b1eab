/* Converting and merging. */
#include "lib/api/internal.h"
#include "lib/convert/convert.h"
#include "lib/merge/merge.h"

enum { KNOWN_FLAGS = CTFKIT_RAW | CTFKIT_STRICT | CTFKIT_STRIP_DEBUG | CTFKIT_EXCLUDE_FROM_LINK };

struct build {
	ctfkit_context context;
	struct client client;
	const char *const *inputs;
	uint32_t input_count;
	const char *output;
	unsigned flags;
	atomic_bool *has_refused; /* a loss */
};

static bool settle(const void *context, struct target target, struct settings *settings,
		   struct error *err)
{
	const struct build *build = context;

	(void)err;
	if (build->context.format)
		target.format = build->context.format;
	*settings = (struct settings){.target = target,
				      .raw = build->flags & CTFKIT_RAW,
				      .strip_debug = build->flags & CTFKIT_STRIP_DEBUG,
				      .exclude_from_link = build->flags & CTFKIT_EXCLUDE_FROM_LINK};
	return true;
}

static bool review(const void *context, const char *path, const loss_list *losses,
		   struct error *err)
{
	const struct build *build = context;

	EACH (loss, losses) {
		ctfkit_error warning = {.code = CTFKIT_CANNOT_HOLD};

		error_format(&warning.cause, "%s: %s%s%s", path, loss->unit,
			     *loss->unit ? ": " : "", loss->detail);
		if (build->client.is_strict) {
			*build->has_refused = true;
			*err = warning.cause;
			return false;
		}
		if (build->context.handler)
			build->context.handler(&warning, build->context.data);
	}
	return true;
}

static void finish(const void *context, struct run *run)
{
	(void)context;
	(void)run;
}

static struct team team_of(const struct build *build)
{
	return (struct team){0, build->context.threads ? build->context.threads
						       : parallel_cpu_count()};
}

static bool convert(void *context, struct error *err)
{
	const struct build *build = context;
	const struct convert_request request = {.client = &build->client,
						.input.folders.root = SYSTEM_DEBUG_ROOT,
						.is_raw = build->flags & CTFKIT_RAW};

	return convert_path(&request, build->inputs[0], build->output, team_of(build), err);
}

static bool merge(void *context, struct error *err)
{
	const struct build *build = context;
	const struct link_request request = {.client = &build->client,
					     .format = build->context.format,
					     .is_raw = build->flags & CTFKIT_RAW,
					     .inputs = build->inputs,
					     .input_count = build->input_count,
					     .output = build->output,
					     .team = team_of(build)};

	return link_merge(&request, err);
}

static ctfkit_error *run_build(struct build *build, api_work *work)
{
	atomic_bool has_refused = false;
	struct heap heap = EMPTY_HEAP;

	if (build->flags & ~(unsigned)KNOWN_FLAGS)
		return api_error(CTFKIT_BAD_ARGUMENT, "this version has no flag 0x%x",
				 build->flags & ~(unsigned)KNOWN_FLAGS);
	build->has_refused = &has_refused;
	build->client = (struct client){.context = build,
					.settle = settle,
					.review = review,
					.finish = finish,
					.warnings = context_warnings(&build->context),
					.is_strict = build->flags & CTFKIT_STRICT};
	ctfkit_error *error = api_attempt(&heap, work, build);

	heap_free(&heap);
	build->has_refused = NULL;
	if (has_refused && error != api_no_memory)
		error->code = CTFKIT_CANNOT_HOLD;
	return error;
}

ctfkit_error *ctfkit_convert(const ctfkit_context *context, const char *input, const char *output,
			     unsigned flags)
{
	struct build build = {.context = context_value(context),
			      .inputs = &input,
			      .input_count = 1,
			      .output = output,
			      .flags = flags};

	return run_build(&build, convert);
}

ctfkit_error *ctfkit_merge(const ctfkit_context *context, const char *const *inputs, size_t count,
			   const char *output, unsigned flags)
{
	struct build build = {.context = context_value(context),
			      .inputs = inputs,
			      .input_count = (uint32_t)count,
			      .output = output,
			      .flags = flags};

	if (count > INT32_MAX || (!count && (flags & CTFKIT_RAW)))
		return api_error(CTFKIT_BAD_ARGUMENT, "%s: cannot be made of %zu inputs", output,
				 count);
	return run_build(&build, merge);
}
