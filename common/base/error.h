/* Failures travel up as values; only a program's main file prints them. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

struct error {
	char message[2048];
};

void error_format(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_prepend(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Both are false, so that a failing function can end with `return error_set(...)`. */
#define error_set(...) (error_format(__VA_ARGS__), false)
/* Puts "CONTEXT: " before the message that a callee left. */
#define error_wrap(...) (error_prepend(__VA_ARGS__), false)

/* Prints "PROGRAM: TEXT" as one line of stderr. Control characters are escaped. */
void report(const char *format, ...) PRINTF_LIKE(1, 2);
