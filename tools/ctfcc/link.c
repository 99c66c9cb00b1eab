/*
 * The link runs exactly as it was typed, since the build id is a hash of all that the linker
 * writes. The merge then finds out for itself what was linked. Where the result cannot tell, the
 * same inputs are linked a second time, to a temporary file, with DWARF and with nothing stripped.
 */
#include "tools/ctfcc/launch.h"

#include <sys/wait.h>

enum second_link {
	/*
	 * Compiling writes other files too, such as that of -MF, so the real run must be the last.
	 */
	SECOND_LINK_FIRST,
	SECOND_LINK_AFTER,
	SECOND_LINK_FOR_LTO, /* only if LTO objects have DWARF that the result lacks */
};

/* The first row that fits counts. */
static const struct link_rule {
	uint32_t with, without; /* traits */
	enum second_link second_link;
} link_rules[] = {
	{HAS_C_SOURCES, FULL_DEBUG, SECOND_LINK_FIRST}, /* no object is left to give the types */
	{HAS_C_SOURCES | STRIPS, 0, SECOND_LINK_FIRST}, /* nor is their DWARF */
	{STRIPS | HIDES_SYMBOLS, 0, SECOND_LINK_AFTER}, /* nothing shows what was kept */
	{0, 0, SECOND_LINK_FOR_LTO},
};

struct link {
	struct launch *launch;
	const char *unstripped; /* NULL until that link has been tried */
	bool has_unstripped;
	word_list inputs;
};

static const char *link_unstripped(void *context)
{
	struct link *link = context;
	struct error ignored;

	if (!link->unstripped && scratch_open(link->launch->scratch, &ignored)) {
		link->unstripped = scratch_path(link->launch->scratch, "linked");
		link->has_unstripped = launch_link_unstripped(link->launch, link->unstripped) == 0;
	}
	return link->has_unstripped ? link->unstripped : NULL;
}

static bool add_types(struct link *link, enum second_link second_link, struct error *err)
{
	const struct invocation *invocation = &link->launch->invocation;
	const struct object_facts facts = object_examine(invocation->output);

	/* GCC's -r makes one LTO object of several, which the last link will compile. */
	if (facts.lacks_code)
		return facts.has_dwarf ||
		       error_set(err,
				 "%s: joining LTO objects drops their types; compile them with -g",
				 invocation->output);
	link_inputs_list(link->launch, &link->inputs);
	return types_merge(
		link->launch,
		(struct link_request){.inputs = (const char *const *)link->inputs.items,
				      .input_count = link->inputs.count,
				      .output = invocation->output,
				      .link_unstripped = link_unstripped,
				      .context = link,
				      .needs_unstripped = second_link != SECOND_LINK_FOR_LTO},
		invocation->traits & IS_PARTIAL, err);
}

/* Runs `line` as if it had been typed after ctfcc, and frees it. */
static int run_step(struct launch *launch, word_list *line, int (*action)(struct launch *))
{
	struct launch step = *launch;

	/* Clang would warn of the options that are meant for the other step. */
	if (plain_vendor(&launch->invocation) == VENDOR_CLANG)
		words_add(line, "-Qunused-arguments");
	vec_push(line, NULL);
	invocation_read(&step.invocation, line->items);
	const int status = action(&step);

	launch->has_failed = step.has_failed;
	invocation_free(&step.invocation);
	words_free(line);
	return status;
}

static bool can_split(const struct launch *launch)
{
	const struct invocation *invocation = &launch->invocation;
	struct error ignored;

	return !(invocation->traits & (RESISTS_SPLITTING | RESISTS_G | USES_LTO)) &&
	       invocation->c_sources == invocation->sources.count &&
	       !invocation->has_response_file && !invocation->reads_stdin &&
	       launch->options.debug != DEBUG_KEEP && plain_vendor(invocation) &&
	       scratch_open(launch->scratch, &ignored);
}

/*
 * `cc -O2 a.c b.o -o prog` is run as the driver would run it, `cc -O2 -c a.c -o TEMPORARY` and then
 * `cc -O2 TEMPORARY b.o -o prog`, so that the source is compiled once and its object has types.
 */
static int compile_then_link(struct launch *launch)
{
	const struct invocation *invocation = &launch->invocation;
	word_list linking = {0};
	uint32_t compiled = 0;
	int status = 0;

	EACH (word, &invocation->words) {
		if (compiled == invocation->sources.count || WIFSIGNALED(status) ||
		    *word != invocation->sources.items[compiled].path) {
			words_add(&linking, *word);
			continue;
		}
		SCOPED char *name = text_format("%.200s.o", path_base_name(*word));
		const char *object = scratch_path(launch->scratch, name);
		word_list compiling = {0};

		EACH (option, &invocation->options)
			words_add(&compiling, *option);
		for (const char *const *added = ADDING("-c", *word, "-o", object); *added; added++)
			words_add(&compiling, *added);
		const int outcome = run_step(launch, &compiling, compile);

		status = outcome ? outcome : status;
		words_add(&linking, object);
		compiled++;
	}
	if (!status && !launch->has_failed)
		return run_step(launch, &linking, link_program);
	words_free(&linking);
	return status;
}

int link_program(struct launch *launch)
{
	const struct invocation *invocation = &launch->invocation;
	const struct stat stamp = file_stamp(invocation->output);
	const struct link_rule *rule = link_rules;
	struct link link = {.launch = launch};
	struct error err;

	while ((invocation->traits & (rule->with | rule->without)) != rule->with)
		rule++;
	if (rule->second_link == SECOND_LINK_FIRST && can_split(launch))
		return compile_then_link(launch);
	if (rule->second_link == SECOND_LINK_FIRST)
		link_unstripped(&link);
	const int status = launch_run(launch, NULL, ALOUD);

	if (!status && launch_check_written(launch, invocation->output, &stamp) &&
	    !add_types(&link, rule->second_link, &err))
		launch_complain(launch, invocation->output, &err);
	words_free(&link.inputs);
	return status;
}
