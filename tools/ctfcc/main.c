/* ctfcc: runs a compiler, and adds CTF to what it makes. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

#include "common/base/temporary.h"
#include "tools/ctfcc/child.h"
#include "tools/ctfcc/compile.h"
#include "tools/ctfcc/link.h"

#define FLAGS_VARIABLE "CTFCC_FLAGS"

/* For give_up(), which may be called from anywhere. */
static struct launch the_launch;
static sigset_t inherited_mask;

static remedy_table remedies = {OUTPUT_REMEDIES};

static const struct option_spec specs[] = {
	{'m', NULL, NULL, "Allow linking C that has neither CTF nor DWARF"},
	{'i', NULL, NULL, "Ignored: a file with no C in it is left alone"},
	{0},
};

static bool take(void *context, int id, const char *value, struct error *err)
{
	struct launch *launch = context;

	launch->allow_missing |= id == 'm';
	return id == 'm' || id == 'i' || output_options_take(&launch->options, id, value, err);
}

/* The shared options but for --raw, since the output is the compiler's. */
static struct option_spec *list_output_options(void)
{
	VEC(struct option_spec) list = {0};

	for (const struct option_spec *spec = output_option_specs; spec->id; spec++)
		if (!spec->name || strcmp(spec->name, "raw") != 0)
			vec_push(&list, *spec);
	EACH (spec, &list)
		if (spec->id == 'g')
			spec->help = "Keep even the DWARF that only ctfcc asked for";
	vec_push(&list, {0});
	return list.items;
}

static bool takes_next_word(const char *word)
{
	for (const struct option_spec *spec = output_option_specs; spec->id; spec++)
		if (spec->argument &&
		    (word[1] == '-' ? spec->name && strcmp(word + 2, spec->name) == 0
				    : word[1] == spec->id && !word[2]))
			return true;
	return false;
}

/* Our options end where the compiler's name begins. */
static int find_compiler(int argc, char **argv)
{
	int at = 1;

	while (at < argc && (argv[at][0] == '-' || argv[at][0] == '@'))
		at += 1 + (argv[at][0] == '-' && takes_next_word(argv[at]));
	return MIN(at, argc);
}

/* Returns false if the program should now exit with `*status`. */
static bool read_options(struct launch *launch, struct arguments *arguments, int count,
			 char **words, enum exit_status *status)
{
	SCOPED struct option_spec *shared = list_output_options();
	const struct command command = {
		.usage = "[OPTION]... COMPILER [ARGUMENT]...",
		.summary = "Run the compiler, then add CTF to the objects that it compiled or the "
			   "file that it\nlinked. " FLAGS_VARIABLE " holds more options.",
		.examples = "  make CC='ctfcc gcc'\n"
			    "  ./configure CC='ctfcc gcc'\n"
			    "  CC='ctfcc gcc' meson setup build\n"
			    "  cmake -DCMAKE_C_{COMPILER,LINKER}_LAUNCHER=ctfcc -B build\n"
			    "  " FLAGS_VARIABLE "=--strict make CC='ctfcc ccache clang'\n",
		.tables = {specs, shared},
		.take = take};

	if (!arguments_parse(arguments, &command, launch, count, words, status))
		return false;
	if (arguments->operands.count) {
		SCOPED char *message =
			text_format("'%s' is no option", arguments->operands.items[0]);

		*status = usage_error(message);
	}
	return *status == EXIT_OK;
}

/* The lists hold the options' values. */
struct option_words {
	wordexp_t flags;
	struct arguments from_flags, typed;
};

static bool read_flags(struct launch *launch, struct option_words *words)
{
	const char *flags = getenv(FLAGS_VARIABLE);
	enum exit_status status;

	words->flags.we_offs = 1; /* where a program's name would be */
	return !flags || (wordexp(flags, &words->flags, WRDE_NOCMD | WRDE_DOOFFS) == 0 &&
			  read_options(launch, &words->from_flags, (int)words->flags.we_wordc + 1,
				       words->flags.we_wordv, &status));
}

/* Running out of memory is one more way not to convert. */
static void give_up(void)
{
	const bool is_strict = the_launch.options.strict;

	temporaries_abandon();
	report("%sout of memory", is_strict ? "" : "warning: ");
	scratch_close(&the_launch.scratch);
	if (!is_strict && !the_launch.has_compiled && !the_launch.input) {
		sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
		child_become(the_launch.invocation.typed);
	}
	_exit(!is_strict && the_launch.has_compiled ? EXIT_OK : EXIT_FAILED);
}

static bool prepare(struct launch *launch, struct error *err)
{
	const struct invocation *invocation = &launch->invocation;

	if (invocation->reads_stream &&
	    (invocation->action != ACTION_COMPILE || invocation->debug != REQUEST_FULL))
		return error_set(err, "an input is a pipe, which cannot be read twice");
	return invocation->action != ACTION_LINK || scratch_open(&launch->scratch, err);
}

static int run(struct launch *launch)
{
	const enum action action = launch->invocation.action;
	struct error err;

	if (!prepare(launch, &err)) {
		report("%s%s", launch->options.strict ? "" : "warning: ", err.message);
		return launch->options.strict ? W_EXITCODE(EXIT_FAILED, 0)
					      : launch_run(launch, NULL, NULL, ALOUD);
	}
	if (launch->invocation.reads_stdin && !launch_keep_input(launch, &err)) {
		report_error(&err);
		return W_EXITCODE(EXIT_FAILED, 0);
	}
	const int status = action == ACTION_LINK      ? link_program(launch)
			   : action == ACTION_COMPILE ? compile_objects(launch)
						      : compile_header(launch);

	return !status && launch->has_failed ? W_EXITCODE(EXIT_FAILED, 0) : status;
}

/* Bad flags are like any other reason not to convert. Returns false to exit with `*status`. */
static bool configure(struct launch *launch, int count, char **words, enum exit_status *status)
{
	static struct option_words kept;
	enum action *action = &launch->invocation.action;
	bool has_good_flags = *action == ACTION_OTHER || read_flags(launch, &kept);
	struct error err;

	if (!read_options(launch, &kept.typed, count, words, status))
		return false;
	if (!output_options_finish(&launch->options, &err)) {
		*status = usage_error(err.message);
		if (!kept.flags.we_wordc)
			return false;
		has_good_flags = false;
	}
	if (has_good_flags)
		return true;
	report("%s" FLAGS_VARIABLE " is not understood", launch->options.strict ? "" : "warning: ");
	*action = ACTION_OTHER;
	*status = EXIT_USAGE;
	return !launch->options.strict;
}

int main(int argc, char **argv)
{
	struct launch *launch = &the_launch;
	const int compiler = find_compiler(argc, argv);
	enum exit_status status;

	child_prepare("ctfcc", remedies);
	if (compiler < argc)
		invocation_read(&launch->invocation, argv + compiler);
	if (!configure(launch, compiler, argv, &status))
		return (int)status;
	if (compiler == argc)
		return (int)usage_error("no compiler: name it first, as in 'ctfcc gcc -c main.c'");
	if (launch->invocation.action == ACTION_OTHER)
		child_become(argv + compiler);
	sigprocmask(SIG_SETMASK, NULL, &inherited_mask);
	memory_on_exhaustion(give_up);
	const int outcome = run(launch);

	fflush(stdout);
	scratch_close(&launch->scratch);
	invocation_free(&launch->invocation);
	return child_exit_like(outcome);
}
