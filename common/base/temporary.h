/* Temporary files that do not outlive the process, even when a signal ends it. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#define TEMPORARY_NAME ".ctfkit-XXXXXX"

/* A program calls this to have its signals caught, from the first temporary file on. */
void temporaries_guard(void);

/*
 * As mkstemp(), but the kernel gives the file `mode`, less the umask. `path` ends in
 * TEMPORARY_NAME, and must stay valid until temporary_forget().
 */
int temporary_create(char *path, mode_t mode);
/* The same for a new name of an existing file. */
bool temporary_link(char *path, const char *existing);
void temporary_forget(const char *path);

/* For a process that is about to exit. No other thread can make a temporary file after it. */
void temporaries_abandon(void);
