#include "tools/cli/messages.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "common/base/temporary.h"
#include "common/base/text.h"

/* These belong to the whole process, since a failed allocation can end it from anywhere. */
static const char *program_name;
static const char *const *program_remedies;
static int exit_status_on_failure;

static void give_up(void)
{
	temporaries_abandon();
	fprintf(stderr, "%s: out of memory\n", program_name);
	_exit(exit_status_on_failure);
}

void process_init(const char *name, int failure_status, remedy_table remedies)
{
	static char line[BUFSIZ];

	program_name = name;
	program_remedies = remedies;
	exit_status_on_failure = failure_status;
	memory_init(give_up);
	temporaries_guard();
	setvbuf(stderr, line, _IOLBF, sizeof line); /* so that parallel jobs' lines stay whole */
	signal(SIGXFSZ, SIG_IGN); /* a file size limit becomes an ordinary failed write */
}

const char *process_name(void)
{
	return program_name;
}

void print_escaped(FILE *stream, const char *text)
{
	while (*text) {
		const char *byte = text;
		const bool is_plain = character_is_plain(text_next_character(&text));

		for (; byte < text; byte++)
			fprintf(stream, is_plain ? "%c" : "\\x%02x", (unsigned char)*byte);
	}
}

void report(const char *format, ...)
{
	char text[sizeof(struct error) + 256];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof text, format, args);
	va_end(args);
	flockfile(stderr);
	fprintf(stderr, "%s: ", program_name);
	print_escaped(stderr, text);
	fputc('\n', stderr);
	funlockfile(stderr);
}

void report_error(const struct error *err)
{
	const char *remedy = program_remedies ? program_remedies[err->code] : NULL;

	report("%s%s%s", err->message, remedy ? "; " : "", remedy ? remedy : "");
}

static void take_warning(void *context, const struct error *warning)
{
	(void)context;
	report_error(warning);
}

const struct warning_sink standard_error = {take_warning, NULL};

bool flush_output(void)
{
	if (fflush(stdout) == 0 && !ferror(stdout))
		return true;
	if (errno != EPIPE)
		report("standard output: %s", strerror(errno));
	return false;
}
