#include "common/base/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "common/base/hash.h"
#include "common/base/parallel.h"
#include "common/base/vec.h"

static bool wants_handlers;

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

static bool is_fatal(int number)
{
	static const int others[] = {
		SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH,
#ifdef SIGINFO
		SIGINFO,
#endif
	};

	for (size_t i = 0; i < COUNT_OF(others); i++)
		if (others[i] == number)
			return false;
	return true;
}

/* A signal that is ignored, or that a sanitizer or a profiler handles, is left as it is. */
static void install_handlers(void)
{
	struct sigaction action = {.sa_handler = die_of}, inherited;

	sigfillset(&action.sa_mask);
	for (int number = 1; number <= SIGRTMAX; number++)
		if (is_fatal(number) && sigaction(number, NULL, &inherited) == 0 &&
		    inherited.sa_handler == SIG_DFL)
			sigaction(number, &action, NULL);
	wants_handlers = false;
}

void temporaries_guard(void)
{
	wants_handlers = true;
}

void temporaries_abandon(void)
{
	sigset_t saved;

	lock_temporaries(&saved);
	remove_temporaries();
}

static const char **find_temporary(const char *path)
{
	for (size_t i = 0; i < COUNT_OF(temporaries); i++)
		if (temporaries[i] == path)
			return &temporaries[i];
	return NULL;
}

/* The name need only be rare: it is made exclusively, and another is tried if it is taken. */
static void choose_name(char *path)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	const uint64_t seed[] = {(uint64_t)now.tv_sec, (uint64_t)now.tv_nsec, (uint64_t)getpid(),
				 hash_bytes(path, strlen(path))};

	snprintf(path + strlen(path) - 6, 7, "%06x", (unsigned)hash_bytes(seed, sizeof seed) >> 8);
}

/* Links to `existing` if there is one. Negative on failure. */
static int make_temporary(char *path, mode_t mode, const char *existing)
{
	enum { MAX_TRIES = 100 };
	sigset_t saved;
	int result = -1;

	lock_temporaries(&saved);
	if (wants_handlers)
		install_handlers();
	const char **slot = find_temporary(NULL);
	int cause = slot ? EEXIST : EMFILE;

	for (int tries = 0; result < 0 && cause == EEXIST && tries < MAX_TRIES; tries++) {
		choose_name(path);
		result = existing ? link(existing, path)
				  : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
		cause = errno;
	}
	if (result >= 0)
		*slot = path;
	unlock_temporaries(&saved);
	errno = cause;
	return result;
}

int temporary_create(char *path, mode_t mode)
{
	return make_temporary(path, mode, NULL);
}

bool temporary_link(char *path, const char *existing)
{
	return make_temporary(path, 0, existing) == 0;
}

void temporary_forget(const char *path)
{
	sigset_t saved;

	lock_temporaries(&saved);
	const char **slot = find_temporary(path);

	if (slot)
		*slot = NULL;
	unlock_temporaries(&saved);
}
