/* Running the compiler so that whoever runs us sees no difference. */
#pragma once

#include <sys/wait.h>

#include "tools/cli/messages.h"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 }; /* as in the shell */

/* Paths to stand for the child's streams; NULL leaves it ours. */
struct streams {
	const char *input, *printed; /* standard output and standard error both */
};

/*
 * In place of process_init(). From then on a signal to stop goes to the child, if there is one, and
 * ends us only in child_exit_like().
 */
void child_prepare(const char *name, remedy_table remedies);
bool child_was_interrupted(void);

/* Returns a status as from waitpid(), which is 0 for success. */
int child_run(char *const *words, struct streams streams);
_Noreturn void child_become(char *const *words);

/* Dies of the signal that we or the child got, or else returns the exit status. */
int child_exit_like(int status);

#ifndef W_EXITCODE /* musl lacks it */
#define W_EXITCODE(status, signal) ((status) << 8 | (signal))
#endif
