#include "common/base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_describe(struct error *err, enum error_code code, const char *format, ...)
{
	va_list args;

	err->code = code;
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
	error_describe(err, cause.code, "%s: %s", context, cause.message);
}

void warn_about(const struct warning_sink *sink, enum error_code code, const char *place,
		const char *format, ...)
{
	struct error warning = {.code = code};
	va_list args;

	va_start(args, format);
	vsnprintf(warning.message, sizeof warning.message, format, args);
	va_end(args);
	error_prepend(&warning, "%s: warning", place);
	sink->take(sink->context, &warning);
}
