/* A program's name, its exit status, and all that it says on standard error. */
#pragma once

#include <stdio.h>

#include "common/base/error.h"

enum exit_status { EXIT_OK = 0, EXIT_FAILED = 1, EXIT_USAGE = 2 };

/* By error code: what the user can do, in the program's own options; or NULL. */
typedef const char *const remedy_table[ERROR_CODE_COUNT];

/* Call first. `failure_status` is the exit status when memory runs out. `remedies` may be NULL. */
void process_init(const char *name, int failure_status, remedy_table remedies);
const char *process_name(void);

/* Prints "PROGRAM: TEXT" as one line. */
void report(const char *format, ...) PRINTF_LIKE(1, 2);
/* The same for an error or a warning, with its remedy. */
void report_error(const struct error *err);
extern const struct warning_sink standard_error;

/* Writes text from the input with `\xNN` for each byte that a terminal might act on. */
void print_escaped(FILE *stream, const char *text);

/* Flushes stdout. False if anything was not written; that is reported, unless a pipe closed. */
bool flush_output(void);
