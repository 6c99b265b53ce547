/* Allocation that exits on failure, so the plugin may use it only in task_init. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "error.h"

#define AUTO_FREE __attribute__((cleanup(memory_release)))

/* AUTO_FREE also serves a struct that begins with its array, `items`. This makes sure of that. */
#define BEGINS_WITH_ITEMS(type) _Static_assert(offsetof(type, items) == 0, "AUTO_FREE needs it")

/* Grows an array, which starts as NULL with a count of 0, and gives the new item's address. */
#define ARRAY_ADD(items, count)                                                                    \
	((items) = memory_grow(items, count, sizeof(*(items))), &(items)[(count)++])

/* Frees the pointer that `variable` points at. */
void memory_release(void *variable);

/* These end the process when memory runs out. */
void *memory_resize(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_share(size_t size)
	__attribute__((returns_nonnull)); /* zeroed, and the same in forks */
char *memory_format(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
char *memory_vformat(const char *format, va_list arguments) __attribute__((returns_nonnull));

/* Appends to a growing string, which starts as NULL. */
void memory_append(char **text, const char *format, ...) PRINTF_LIKE(2, 3);
