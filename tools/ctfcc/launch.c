#include "tools/ctfcc/launch.h"

#include <sys/wait.h>
#include <unistd.h>

#include "tools/ctfcc/process.h"
#include "writer/file/output_file.h"

#define NOWHERE "/dev/null"

typedef VEC(const char *) command_line;

bool launch_keep_input(struct launch *launch, struct error *err)
{
	SCOPED struct buffer text = {0};
	char block[BUFSIZ];

	if (!scratch_open(launch->scratch, err))
		return false;
	for (size_t size; !feof(stdin) && !ferror(stdin); buffer_append(&text, block, size))
		size = fread(block, 1, sizeof block, stdin);
	launch->input = scratch_path(launch->scratch, "input");
	return output_save(launch->input, buffer_bytes(&text), NULL, err);
}

static void add_all(command_line *line, const char *const *words)
{
	for (; words && *words; words++)
		vec_push(line, *words);
}

static int run_line(command_line *line, struct streams streams)
{
	vec_push(line, NULL);
	const int status = child_run((char *const *)line->items, streams);

	vec_free(line);
	return status;
}

static int run_as_typed(const struct launch *launch, const char *const *added, const char *printed)
{
	const char *const *word = (const char *const *)launch->invocation.typed;
	command_line line = {0};

	/* For Clang, all that follows `--` is a file. */
	for (; *word && strcmp(*word, "--") != 0; word++)
		vec_push(&line, *word);
	add_all(&line, added);
	add_all(&line, word);
	return run_line(&line, (struct streams){launch->input, printed});
}

/* What another run took from a pipe, the real one would miss. */
static bool may_run_again(const struct launch *launch)
{
	if (launch->invocation.pipe)
		report("%s is a pipe, so the compiler can be run only once",
		       launch->invocation.pipe);
	return !launch->invocation.pipe;
}

int launch_run(struct launch *launch, const char *const *added, enum voice voice)
{
	if (voice == SILENTLY && !may_run_again(launch))
		return W_EXITCODE(EXIT_FAILED, 0);
	const int status = run_as_typed(launch, added, voice == SILENTLY ? NOWHERE : NULL);

	launch->has_compiled |= voice == ALOUD && !status;
	return status;
}

char *launch_ask(struct launch *launch, const char *const *added)
{
	struct error ignored;
	char *text = NULL;
	size_t size;

	/* The driver itself reads a file of options, which may be the pipe. */
	if ((launch->invocation.pipe && (launch->invocation.traits & HAS_HIDDEN_OPTIONS)) ||
	    !scratch_open(launch->scratch, &ignored))
		return NULL;
	const char *path = scratch_path(launch->scratch, "answer");

	return run_as_typed(launch, added, path) == 0 &&
			       file_read_text(path, &text, &size, &ignored)
		       ? text
		       : NULL;
}

/* Moves the arguments to a file, since they came from one and may be too many for the system. */
static char *move_to_response_file(struct launch *launch, command_line *line)
{
	const char *path = scratch_path(launch->scratch, "arguments");
	SCOPED struct buffer text = {0};
	struct error ignored;

	for (uint32_t i = launch->invocation.program_words; i < line->count; i++) {
		buffer_uint(&text, '"', 1);
		for (const char *at = line->items[i]; *at; at++) {
			if (*at == '"' || *at == '\\')
				buffer_uint(&text, '\\', 1);
			buffer_append(&text, at, 1);
		}
		buffer_append(&text, "\"\n", 2);
	}
	char *word = text_format("@%s", path);

	if (output_save(path, buffer_bytes(&text), NULL, &ignored)) {
		line->count = launch->invocation.program_words;
		vec_push(line, word);
	}
	return word;
}

static void add_linker_option(struct launch *launch, command_line *line, const char *option,
			      const char *file)
{
	const char *path = scratch_path(launch->scratch, file);

	add_all(line, launch->invocation.is_linker ? ADDING(option, path)
						   : ADDING("-Xlinker", option, "-Xlinker", path));
}

int launch_link_unstripped(struct launch *launch, const char *output)
{
	const struct invocation *invocation = &launch->invocation;
	command_line line = {0};

	if (!may_run_again(launch))
		return W_EXITCODE(EXIT_FAILED, 0);
	EACH (word, &invocation->unstripped)
		vec_push(&line, *word);
	/* The last of each counts, so the build's own files are left alone. */
	if (invocation->traits & WRITES_MAP)
		add_linker_option(launch, &line, "-Map", "map");
	if (invocation->traits & WRITES_DEPENDENCIES)
		add_linker_option(launch, &line, "--dependency-file", "dependencies");
	add_all(&line, ADDING("-o", output));
	if (invocation->c_sources)
		add_all(&line, ADDING(FOR_TYPES));
	SCOPED char *response =
		invocation->has_response_file ? move_to_response_file(launch, &line) : NULL;

	(void)response; /* the line refers to it */
	return run_line(&line, (struct streams){launch->input, NOWHERE});
}

int launch_retry(struct launch *launch, int status, const char *output)
{
	struct error err;

	if (WIFSIGNALED(status) || launch_run(launch, NULL, SILENTLY) != 0)
		return status;
	error_format(&err, "%s: %s fails with the options that ctfcc adds, and was run without",
		     output, launch->invocation.compiler);
	launch_complain(launch, output, &err);
	return 0;
}

void launch_complain(struct launch *launch, const char *output, const struct error *err)
{
	if (child_was_interrupted())
		return;
	if (!launch->options.strict) {
		struct error warning = *err;

		error_prepend(&warning, "warning");
		report_error(&warning);
		return;
	}
	report_error(err);
	launch->has_failed = true;
	/* Or the next `make` would take it for finished. */
	unlink(output);
}

struct stat file_stamp(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 ? status : (struct stat){0};
}

bool file_is_newer(const char *path, const struct stat *stamp)
{
	const struct stat now = file_stamp(path);

	return S_ISREG(now.st_mode) &&
	       (now.st_ino != stamp->st_ino || now.st_size != stamp->st_size ||
		now.st_ctim.tv_sec != stamp->st_ctim.tv_sec ||
		now.st_ctim.tv_nsec != stamp->st_ctim.tv_nsec);
}

bool launch_check_written(struct launch *launch, const char *path, const struct stat *stamp)
{
	if (file_is_newer(path, stamp))
		return true;
	report("%s%s: was not written, so ctfcc has added no types",
	       launch->options.strict ? "" : "warning: ", path);
	launch->has_failed |= launch->options.strict;
	return false;
}
