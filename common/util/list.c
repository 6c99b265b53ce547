#include "list.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fd.h"
#include "memory.h"

void list_free(struct list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct list){ 0 };
}

void list_add(struct list *list, const char *format, ...)
{
	va_list arguments;

	list->items = memory_grow(list->items, list->count + 1, sizeof(*list->items));
	va_start(arguments, format);
	list->items[list->count++] = memory_vformat(format, arguments);
	va_end(arguments);
	list->items[list->count] = NULL;
}

void list_add_all(struct list *list, char *const *items)
{
	for (; items && *items; items++)
		list_add(list, "%s", *items);
}

bool list_has(const struct list *list, const char *item)
{
	for (size_t i = 0; i < list->count; i++)
		if (strcmp(list->items[i], item) == 0)
			return true;
	return false;
}

int list_read(struct list *list, int fd)
{
	size_t length;
	AUTO_FREE char *data = fd_read_all(fd, LIST_BYTES_MAX, &length);
	size_t count = 0;

	if (!data)
		return -1;
	for (const char *item = data; item < data + length; item += strlen(item) + 1) {
		if (length + ++count * sizeof(*list->items) > LIST_BYTES_MAX) {
			errno = EFBIG;
			return -1;
		}
	}
	for (const char *item = data; count-- > 0; item += strlen(item) + 1)
		list_add(list, "%s", item);
	return 0;
}

int list_print(char *const *items, int fd)
{
	for (; items && *items; items++)
		if (fd_write_all(fd, *items, strlen(*items) + 1) < 0)
			return -1;
	return 0;
}

int list_write(char *const *items)
{
	AUTO_CLOSE int fd = fd_from_bytes("", 0);

	return fd < 0 || list_print(items, fd) < 0 ? -1 : fd_take(&fd);
}

void list_rewrite(const struct list *list, int fd)
{
	if (ftruncate(fd, 0) == 0 && lseek(fd, 0, SEEK_SET) == 0)
		list_print(list->items, fd);
}
