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

int error_add_remedy(struct error *err, const char *format, ...)
{
	const size_t length = strlen(err->text);
	struct error remedy;
	va_list arguments;

	va_start(arguments, format);
	fill(&remedy, ERROR_GENERAL, format, arguments);
	va_end(arguments);
	error_set_code(err, err->code, "%s; %s", err->text, remedy.text);
	err->remedy = (unsigned int)length;
	return -1;
}

int error_add_prefix(struct error *err, const char *format, ...)
{
	const size_t remedy = err->remedy;
	struct error prefix;
	va_list arguments;

	va_start(arguments, format);
	fill(&prefix, ERROR_GENERAL, format, arguments);
	va_end(arguments);
	error_set_code(err, err->code, "%s%s", prefix.text, err->text);
	err->remedy = remedy ? (unsigned int)(strlen(prefix.text) + remedy) : 0;
	return -1;
}

struct error error_cause(struct error message)
{
	if (message.remedy > 0 && message.remedy < sizeof(message.text))
		message.text[message.remedy] = '\0';
	message.remedy = 0;
	return message;
}

struct error error_from_line(const char *line)
{
	const char *remedy = strrchr(line, ';');
	struct error err;

	error_set(&err, "%s", line);
	err.remedy = remedy ? (unsigned int)(remedy - line) : 0;
	return err;
}
