#include "tools/ctfcc/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/vec.h"

static const int stop_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

static volatile sig_atomic_t running_child, received;

static void pass_on(int number)
{
	const int saved = errno;

	received = number;
	if (running_child)
		kill((pid_t)running_child, number);
	errno = saved;
}

/* Unlike SIG_IGN, a handler is not inherited. */
static void overlook(int number)
{
	(void)number;
}

static bool is_ignored(int number)
{
	struct sigaction action;

	return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static void handle(int number, void (*handler)(int))
{
	const struct sigaction action = {.sa_handler = handler};

	sigaction(number, &action, NULL);
}

void child_prepare(const char *name, remedy_table remedies)
{
	const bool ignores_size_limit = is_ignored(SIGXFSZ);

	process_init(name, EXIT_FAILED, remedies);
	if (!ignores_size_limit)
		handle(SIGXFSZ, overlook);
	if (!is_ignored(SIGPIPE))
		handle(SIGPIPE, overlook);
	handle(SIGCHLD, SIG_DFL);
	for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
		if (!is_ignored(stop_signals[i]))
			handle(stop_signals[i], pass_on);
}

bool child_was_interrupted(void)
{
	return received;
}

void child_become(char *const *words)
{
	if (received)
		_exit(child_exit_like(0));
	execvp(words[0], words);
	const int cause = errno;

	report("%s: %s", words[0], strerror(cause));
	_exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static void redirect(int stream, const char *path, int flags)
{
	const int fd = path ? open(path, flags, 0600) : stream;

	if (fd == stream)
		return;
	if (fd < 0 || dup2(fd, stream) < 0)
		_exit(EXIT_CANNOT_RUN);
	close(fd);
}

int child_run(char *const *words, struct streams streams)
{
	sigset_t all, saved;
	int status = W_EXITCODE(EXIT_CANNOT_RUN, 0);

	fflush(stdout);
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &saved);
	const pid_t child = received ? -1 : fork();

	if (child == 0) {
		for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
			if (!is_ignored(stop_signals[i]))
				handle(stop_signals[i], SIG_DFL);
		sigprocmask(SIG_SETMASK, &saved, NULL);
		redirect(STDIN_FILENO, streams.input, O_RDONLY);
		redirect(STDOUT_FILENO, streams.printed, O_WRONLY | O_CREAT | O_APPEND);
		redirect(STDERR_FILENO, streams.printed, O_WRONLY | O_APPEND);
		child_become(words);
	}
	if (child < 0 && !received)
		report("%s: %s", words[0], strerror(errno));
	running_child = MAX(child, 0);
	sigprocmask(SIG_SETMASK, &saved, NULL);
	while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
		;
	running_child = 0;
	return status;
}

int child_exit_like(int status)
{
	const int number = received ? (int)received : WIFSIGNALED(status) ? WTERMSIG(status) : 0;

	if (!number)
		return WEXITSTATUS(status);
	/* Our core would replace the compiler's. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){0});
	handle(number, SIG_DFL);
	raise(number);
	return 128 + number;
}
