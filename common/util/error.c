#include "error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

int error_set(struct error *err, const char *format, ...)
{
	const int saved = errno;
	struct error formatted = { { 0 } };
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(formatted.text, sizeof(formatted.text), format, arguments);
	va_end(arguments);
	*err = formatted;
	errno = saved;
	return -1;
}

struct error error_cause(struct error message)
{
	char *remedy = strrchr(message.text, ';');

	if (remedy)
		*remedy = '\0';
	return message;
}
