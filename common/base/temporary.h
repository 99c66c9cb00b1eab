/* Temporary files that do not outlive the process, even when a signal ends it. */
#pragma once

/* A program calls this to have its signals caught, from the first temporary file on. */
void temporaries_guard(void);

/* As mkstemp(). `path` must stay valid until temporary_forget(). */
int temporary_create(char *path);
void temporary_forget(const char *path);

/* For a process that is about to exit. No other thread can make a temporary file after it. */
void temporaries_abandon(void);
