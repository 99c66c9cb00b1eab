/* ctfcc: runs a compiler, and adds CTF to what it makes. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

#include "common/base/temporary.h"
#include "tools/ctfcc/launch.h"
#include "tools/ctfcc/process.h"

#define FLAGS_VARIABLE "CTFCC_FLAGS"

/* For give_up(), which may be called from anywhere. */
static struct launch the_launch = {.scratch = &(struct scratch){0}};
static sigset_t inherited_mask;

static remedy_table remedies = {[ERROR_INPUT_LACKS_CTF] = "compile with ctfcc, or give it -m",
				OUTPUT_REMEDIES};

enum { OPTION_PRINT_LINKS = FIRST_PROGRAM_OPTION };

static const struct option_spec specs[] = {
	{'m', NULL, NULL, "Allow linking C that has neither CTF nor DWARF"},
	{OPTION_PRINT_LINKS, "print-links", NULL, "Print a folder of links, to put first on PATH"},
	{0},
};

static bool take(void *context, int id, const char *value, struct error *err)
{
	struct launch *launch = context;

	launch->allow_missing |= id == 'm';
	launch->prints_links |= id == OPTION_PRINT_LINKS;
	return id == 'm' || id == OPTION_PRINT_LINKS ||
	       output_options_take(&launch->options, id, value, err);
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
		.examples = "  PATH=$(ctfcc --print-links):$PATH make\n"
			    "  make CC='ctfcc gcc' LD='ctfcc ld'\n"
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
	scratch_close(the_launch.scratch);
	if (!is_strict && !the_launch.has_compiled && !the_launch.input) {
		sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
		child_become(the_launch.invocation.typed);
	}
	_exit(!is_strict && the_launch.has_compiled ? EXIT_OK : EXIT_FAILED);
}

static int run(struct launch *launch)
{
	const struct invocation *invocation = &launch->invocation;
	struct error err;

	/* Nothing needs a source again if the build has asked for its DWARF. */
	if (invocation->unreadable &&
	    (invocation->action != ACTION_COMPILE || !(invocation->traits & FULL_DEBUG) ||
	     invocation->unreadable[0] == '@')) {
		const int status = launch_run(launch, NULL, ALOUD);

		if (!status)
			report("%s%s is a pipe or the like, which ctfcc cannot read too; it has "
			       "added no types",
			       launch->options.strict ? "" : "warning: ", invocation->unreadable);
		return !status && launch->options.strict ? W_EXITCODE(EXIT_FAILED, 0) : status;
	}
	if (launch->invocation.reads_stdin && !launch_keep_input(launch, &err)) {
		report_error(&err);
		return W_EXITCODE(EXIT_FAILED, 0);
	}
	const int status =
		invocation->action == ACTION_LINK ? link_program(launch) : compile(launch);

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

static int print_links(const char *self)
{
	SCOPED char *folder = program_links_folder(self);

	if (folder)
		puts(folder);
	else
		report("its folder of links is not installed");
	return folder && flush_output() ? EXIT_OK : EXIT_FAILED;
}

/*
 * ccache would take ctfcc for the compiler, and go on serving its objects after the real one or our
 * options had changed. If its trial of the preprocessor fails, it stores nothing and runs us anew.
 */
static bool defeats_ccache(const struct invocation *invocation)
{
	bool preprocesses = false;

	EACH (word, &invocation->words)
		preprocesses |= word_is(*word, "-E");
	if ((!preprocesses && invocation->action != ACTION_COMPILE) || !program_is_under_ccache())
		return false;
	if (!preprocesses)
		report("ccache cannot tell when the compiler behind ctfcc changes; put ctfcc "
		       "first");
	return true;
}

/* A link stands for the next program of its name. `*first` is where the compiler's name is. */
static bool find_command(int argc, char **argv, int *first)
{
	static char *found;
	const char *name = path_base_name(argv[0]);

	*first = word_is(name, "ctfcc*") ? find_compiler(argc, argv) : 0;
	if (*first || (found = program_find(name))) {
		argv[0] = *first ? argv[0] : found;
		return true;
	}
	report("%s: no other program of that name is on PATH", name);
	return false;
}

int main(int argc, char **argv)
{
	struct launch *launch = &the_launch;
	enum exit_status status;
	int compiler;

	child_prepare("ctfcc", remedies);
	if (!find_command(argc, argv, &compiler))
		return EXIT_NOT_FOUND;
	if (compiler < argc && getenv(RUNNING_VARIABLE))
		child_become(argv + compiler);
	if (compiler < argc)
		invocation_read(&launch->invocation, argv + compiler);
	if (!configure(launch, MAX(compiler, 1), argv, &status))
		return (int)status;
	if (launch->prints_links)
		return print_links(argv[0]);
	if (compiler == argc)
		return (int)usage_error("no compiler: name it first, as in 'ctfcc gcc -c main.c'");
	if (defeats_ccache(&launch->invocation))
		return EXIT_FAILED;
	program_prepare_children(path_base_name(launch->invocation.compiler));
	if (launch->invocation.action == ACTION_OTHER)
		child_become(argv + compiler);
	sigprocmask(SIG_SETMASK, NULL, &inherited_mask);
	memory_on_exhaustion(give_up);
	const int outcome = run(launch);

	fflush(stdout);
	scratch_close(launch->scratch);
	invocation_free(&launch->invocation);
	return child_exit_like(outcome);
}
