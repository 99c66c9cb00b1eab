#include "tools/ctfcc/launch.h"

#include <sys/wait.h>
#include <unistd.h>

#include "tools/ctfcc/child.h"
#include "writer/file/output_file.h"

#define NOWHERE "/dev/null"

typedef VEC(const char *) command_line;

bool launch_keep_input(struct launch *launch, struct error *err)
{
	struct buffer text = {0};
	char block[BUFSIZ];

	if (!scratch_open(&launch->scratch, err))
		return false;
	for (size_t size; !feof(stdin) && !ferror(stdin); buffer_append(&text, block, size))
		size = fread(block, 1, sizeof block, stdin);
	launch->input = scratch_path(&launch->scratch, "input");
	const bool ok = output_save(launch->input, buffer_bytes(&text), NULL, err);

	buffer_free(&text);
	return ok;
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

int launch_run(struct launch *launch, const char *const *added, const char *output,
	       enum voice voice)
{
	const char *const *word = (const char *const *)launch->invocation.typed;
	const char *rest = voice == SILENTLY ? NOWHERE : NULL;
	command_line line = {0};

	/* For Clang, all that follows `--` is a file. */
	for (; *word && strcmp(*word, "--") != 0; word++)
		vec_push(&line, *word);
	add_all(&line, added);
	add_all(&line, word);
	const int status =
		run_line(&line, (struct streams){launch->input, output ? output : rest, rest});

	launch->has_compiled |= voice == ALOUD && !status;
	return status;
}

/* Moves the arguments to a file, since they came from one and may be too many for the system. */
static char *move_to_response_file(struct launch *launch, command_line *line)
{
	const char *path = scratch_path(&launch->scratch, "arguments");
	struct buffer text = {0};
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
	buffer_free(&text);
	return word;
}

int launch_link_aside(struct launch *launch, const char *output, const char *const *added,
		      const char *printed)
{
	const struct invocation *invocation = &launch->invocation;
	command_line line = {0};

	EACH (word, &invocation->unstripped)
		vec_push(&line, *word);
	/* The last of each counts, so the build's own files are left alone. */
	if (invocation->writes_map)
		add_all(&line, ADDING("-Xlinker", "-Map", "-Xlinker",
				      scratch_path(&launch->scratch, "map")));
	if (invocation->writes_dependencies)
		add_all(&line, ADDING("-Xlinker", "--dependency-file", "-Xlinker",
				      scratch_path(&launch->scratch, "dependencies")));
	add_all(&line, ADDING("-o", output));
	add_all(&line, added);
	SCOPED char *response =
		invocation->has_response_file ? move_to_response_file(launch, &line) : NULL;

	(void)response; /* the line cites it */
	return run_line(&line,
			(struct streams){launch->input, printed ? printed : NOWHERE, NOWHERE});
}

int launch_retry(struct launch *launch, int status, const char *output)
{
	struct error err;

	if (WIFSIGNALED(status) || launch_run(launch, NULL, NULL, SILENTLY) != 0)
		return status;
	error_format(&err, "%s: %s fails with the options that ctfcc adds, and was run without",
		     output, launch->invocation.words.items[launch->invocation.program_words - 1]);
	launch_complain(launch, output, &err);
	return 0;
}

void launch_complain(struct launch *launch, const char *output, const struct error *err)
{
	if (child_was_interrupted())
		return;
	if (!launch->options.strict) {
		report("warning: %s", err->message);
		return;
	}
	report("%s", err->message);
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
