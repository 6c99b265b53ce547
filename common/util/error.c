#include "error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void fill(struct error *err, enum error_code code, const char *format, va_list arguments)
{
	const int saved = errno;
	struct error formatted = { .code = code };

	vsnprintf(formatted.text, sizeof(formatted.text), format, arguments);
	*err = formatted;
	errno = saved;
}

int error_set(struct error *err, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fill(err, ERROR_GENERAL, format, arguments);
	va_end(arguments);
	return -1;
}

int error_set_code(struct error *err, enum error_code code, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fill(err, code, format, arguments);
	va_end(arguments);
	return -1;
}

struct error error_cause(struct error message)
{
	char *remedy = strrchr(message.text, ';');

	if (remedy)
		*remedy = '\0';
	return message;
}
