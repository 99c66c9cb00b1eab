#include "common/base/process.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "common/base/parallel.h"
#include "common/base/vec.h"

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU};

static const char *program_name = "ctfkit";
static int exit_status_on_failure = EXIT_FAILED;

/* A spin lock, since a signal handler takes it. Its holder always has signals blocked. */
static atomic_flag temporaries_busy = ATOMIC_FLAG_INIT;
static const char *temporaries[MAX_THREADS];

static void spin_for_temporaries(void)
{
	while (atomic_flag_test_and_set(&temporaries_busy))
		;
}

static void lock_temporaries(sigset_t *saved)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, saved);
	spin_for_temporaries();
}

static void unlock_temporaries(const sigset_t *saved)
{
	atomic_flag_clear(&temporaries_busy);
	pthread_sigmask(SIG_SETMASK, saved, NULL);
}

/* The caller keeps the lock until the process is gone, so that no thread makes another file. */
static void remove_temporaries(void)
{
	for (size_t i = 0; i < COUNT_OF(temporaries); i++)
		if (temporaries[i])
			unlink(temporaries[i]);
}

static void die_of(int number)
{
	sigset_t only;

	spin_for_temporaries();
	remove_temporaries();
	signal(number, SIG_DFL);
	sigemptyset(&only);
	sigaddset(&only, number);
	pthread_sigmask(SIG_UNBLOCK, &only, NULL);
	raise(number);
	_exit(128 + number); /* process 1 of a container does not die of its own signal */
}

void process_init(const char *name, int failure_status)
{
	struct sigaction action = {.sa_handler = die_of};

	memory_init();
	program_name = name;
	exit_status_on_failure = failure_status;
	sigfillset(&action.sa_mask);
	for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
		struct sigaction inherited;

		if (sigaction(fatal_signals[i], NULL, &inherited) == 0 &&
		    inherited.sa_handler != SIG_IGN)
			sigaction(fatal_signals[i], &action, NULL);
	}
	signal(SIGXFSZ, SIG_IGN); /* a file size limit becomes an ordinary failed write */
}

const char *process_name(void)
{
	return program_name;
}

void process_out_of_memory(void)
{
	sigset_t saved;

	lock_temporaries(&saved);
	remove_temporaries();
	fprintf(stderr, "%s: out of memory\n", program_name);
	_exit(exit_status_on_failure);
}

static const char **find_temporary(const char *path)
{
	for (size_t i = 0; i < COUNT_OF(temporaries); i++)
		if (temporaries[i] == path)
			return &temporaries[i];
	return NULL;
}

int process_create_temporary(char *path)
{
	sigset_t saved;

	lock_temporaries(&saved);
	const char **slot = find_temporary(NULL);
	const int fd = slot ? mkstemp(path) : -1;
	const int cause = slot ? errno : EMFILE;

	if (fd >= 0)
		*slot = path;
	unlock_temporaries(&saved);
	errno = cause;
	return fd;
}

void process_forget_temporary(const char *path)
{
	sigset_t saved;

	lock_temporaries(&saved);
	const char **slot = find_temporary(path);

	if (slot)
		*slot = NULL;
	unlock_temporaries(&saved);
}

double process_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
