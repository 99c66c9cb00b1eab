/*
 * The state that belongs to the whole process, because a signal or a failed allocation can end it
 * from anywhere: its name, and the temporary files that must not outlive it.
 */
#pragma once

#include <stdbool.h>

enum exit_status { EXIT_OK = 0, EXIT_FAILED = 1, EXIT_USAGE = 2 };

/* Call first. `failure_status` is the exit status when memory runs out. */
void process_init(const char *name, int failure_status);
const char *process_name(void);

_Noreturn void process_out_of_memory(void);

/*
 * As mkstemp(), but the file is removed if the process is interrupted or runs out of memory.
 * `path` must stay valid until process_forget_temporary().
 */
int process_create_temporary(char *path);
void process_forget_temporary(const char *path);

double process_seconds(void);
