/*
 * Preloaded into a program, makes one of its calls go wrong. FAULT is "KIND NUMBER SIGNAL": call
 * NUMBER of that kind, and each after it, fails, or if SIGNAL is not 0, raises it first. The file
 * that FAULT_MARK names is made when that happens. If FAULT_COMMAND is set, nothing fails, and that
 * command is run just before the call.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* dlsym() allocates, so the allocator is reached by its other names. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static const char *fault;
static atomic_long calls;

static __attribute__((constructor)) void start(void)
{
	fault = getenv("FAULT");
}

static bool fails(const char *kind, int cause)
{
	char *rest;

	if (!fault || strncmp(fault, kind, strlen(kind)) != 0 ||
	    ++calls < strtol(fault + strlen(kind), &rest, 10))
		return false;

	const int signal_number = (int)strtol(rest, NULL, 10);
	const char *mark = getenv("FAULT_MARK"), *command = getenv("FAULT_COMMAND");

	if (mark)
		mknod(mark, S_IFREG | 0600, 0);
	if (command) {
		fault = NULL;
		return unsetenv("LD_PRELOAD") != 0 || system(command) != 0;
	}
	if (signal_number)
		kill(getpid(), signal_number);
	errno = cause;
	return !signal_number;
}

void *malloc(size_t size)
{
	return fails("memory", ENOMEM) ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
	return fails("memory", ENOMEM) ? NULL : __libc_calloc(count, size);
}

void *realloc(void *old, size_t size)
{
	return fails("memory", ENOMEM) ? NULL : __libc_realloc(old, size);
}

void *mmap64(void *address, size_t size, int protection, int flags, int fd, off64_t offset)
{
	return fails("map", ENOMEM) ? MAP_FAILED
				    : REAL(mmap64)(address, size, protection, flags, fd, offset);
}

/* Writes are also cut short, as they may be. */
ssize_t write(int fd, const void *data, size_t size)
{
	return fails("file", ENOSPC) ? -1 : REAL(write)(fd, data, size > 4096 ? size / 2 : size);
}

ssize_t copy_file_range(int from, off64_t *from_at, int to, off64_t *to_at, size_t size,
			unsigned flags)
{
	if (fails("file", ENOSPC) || fails("copy", EXDEV))
		return -1;
	return REAL(copy_file_range)(from, from_at, to, to_at, size, flags);
}

int open64(const char *path, int flags, ...)
{
	va_list rest;

	va_start(rest, flags);
	const mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;

	va_end(rest);
	if ((flags & O_CREAT) && (fails("file", ENOSPC) || fails("folder", EROFS)))
		return -1;
	return REAL(open64)(path, flags, mode);
}

int close(int fd)
{
	const bool was_written = (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
	const int result = REAL(close)(fd);

	return was_written && fails("file", ENOSPC) ? -1 : result;
}

int rename(const char *from, const char *to)
{
	return fails("file", ENOSPC) ? -1 : REAL(rename)(from, to);
}

int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags)
{
	return fails("file", ENOSPC) ? -1
				     : REAL(renameat2)(from_folder, from, to_folder, to, flags);
}

/* The mask belongs to the whole process, so even reading it this way is a fault. */
mode_t umask(mode_t mask)
{
	(void)mask;
	abort();
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*work)(void *),
		   void *argument)
{
	return fails("thread", EAGAIN) ? EAGAIN
				       : REAL(pthread_create)(thread, attributes, work, argument);
}
