#include "memory.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

void *memory_grow(void *items, size_t count, size_t size)
{
	size_t room = 1;

	/* The allocator knows the capacity, so no array stores its own. */
	while (room <= count)
		room *= 2;
	return items && malloc_usable_size(items) / size >= room ? items :
								   memory_resize(items, room, size);
}

void *memory_share(size_t size)
{
	void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (shared == MAP_FAILED)
		out_of_memory();
	return shared;
}

char *memory_vformat(const char *format, va_list arguments)
{
	char *text;

	if (vasprintf(&text, format, arguments) < 0)
		out_of_memory();
	return text;
}

char *memory_format(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *text = memory_vformat(format, arguments);
	va_end(arguments);
	return text;
}

void memory_append(char **text, const char *format, ...)
{
	const size_t length = *text ? strlen(*text) : 0;
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *added = memory_vformat(format, arguments);
	va_end(arguments);
	*text = memory_grow(*text, length + strlen(added), 1);
	memcpy(*text + length, added, strlen(added) + 1);
}
