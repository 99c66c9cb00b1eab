#include "common/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/base/process.h"

void error_format(struct error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(err->message, sizeof err->message, format, args);
	va_end(args);
}

void error_prepend(struct error *err, const char *format, ...)
{
	const struct error cause = *err;
	char context[sizeof err->message / 2];
	va_list args;

	va_start(args, format);
	vsnprintf(context, sizeof context, format, args);
	va_end(args);
	error_format(err, "%s: %s", context, cause.message);
}

void report(const char *format, ...)
{
	char text[sizeof(struct error) + 256];
	char line[4 * sizeof text];
	size_t length = 0;
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof text, format, args);
	va_end(args);
	for (const char *at = text; *at; at++) {
		const unsigned char byte = (unsigned char)*at;

		if (byte < ' ' || byte == 0x7f)
			length += (size_t)snprintf(line + length, 5, "\\x%02x", byte);
		else
			line[length++] = *at;
	}
	fprintf(stderr, "%s: %.*s\n", process_name(), (int)length, line);
}
