#include "memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static _Noreturn void out_of_memory(void)
{
	dprintf(STDERR_FILENO, "devssh: out of memory\n");
	_exit(EXIT_FAILURE);
}

void memory_release(void *variable)
{
	free(*(void **)variable);
}

void *memory_resize(void *old, size_t count, size_t size)
{
	void *resized = reallocarray(old, count ? count : 1, size);

	if (!resized)
		out_of_memory();
	return resized;
}

void *memory_share(size_t size)
{
	void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (shared == MAP_FAILED)
		out_of_memory();
	return shared;
}

char *memory_format(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		out_of_memory();
	va_end(arguments);
	return text;
}
