/* Failures and warnings travel up as values. Only a program prints them, and it adds the remedy. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

/* A fault has a code of its own if a caller can do something about it. */
enum error_code {
	ERROR_INPUT,  /* damaged, or of a sort that is not supported */
	ERROR_SYSTEM, /* a system call failed */
	ERROR_NOT_FOUND,
	/* Converting. */
	ERROR_NO_C,
	ERROR_NO_DWARF,
	ERROR_NOTHING_DESCRIBED,
	ERROR_SOURCE_LACKS_DWARF,
	ERROR_NEEDS_LINKING, /* an LTO object */
	/* Reading and merging. */
	ERROR_NO_CTF,
	ERROR_IS_CORE,
	ERROR_INPUT_LACKS_CTF,
	ERROR_UNCONVERTED_UNITS,
	ERROR_STALE_OPERAND,
	ERROR_NO_MEMBER,
	ERROR_NO_SYMBOL_TABLE,
	ERROR_NO_PARENT,
	ERROR_WRONG_PARENT,
	ERROR_PARENT_LABEL,
	ERROR_BASE_HAS_CHILDREN,
	ERROR_CANNOT_COPY,
	ERROR_AMBIGUOUS_UNIT,
	/* Writing. */
	ERROR_NO_OUTPUT,
	ERROR_OUTPUT_IS_BARE,
	ERROR_NO_BUILD_ID,
	ERROR_HAS_DEBUG_FILE,
	ERROR_TOO_MANY_TYPES,
	ERROR_TOO_MANY_MEMBERS,
	ERROR_TOO_MANY_ENUMERATORS,
	ERROR_CODE_COUNT
};

/* The message is "PLACE: PLACE: CAUSE", from the file inwards. */
struct error {
	enum error_code code;
	char message[2048];
};

void error_describe(struct error *err, enum error_code code, const char *format, ...)
	PRINTF_LIKE(3, 4);
void error_prepend(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
#define error_format(err, ...) error_describe(err, ERROR_INPUT, __VA_ARGS__)

/* These are false, so that a failing function can end with `return error_set(...)`. */
#define error_set(...) (error_format(__VA_ARGS__), false)
#define error_raise(...) (error_describe(__VA_ARGS__), false)
/* Puts "PLACE: " before the message that a callee left. */
#define error_wrap(...) (error_prepend(__VA_ARGS__), false)

/* Takes what is wrong but need not stop the work. Any thread may call it. */
struct warning_sink {
	void (*take)(void *context, const struct error *warning);
	void *context;
};

/* The message is "PLACE: warning: CAUSE". */
void warn_about(const struct warning_sink *sink, enum error_code code, const char *place,
		const char *format, ...) PRINTF_LIKE(4, 5);
