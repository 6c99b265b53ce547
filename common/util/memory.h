/* Allocation that exits on failure, so the plugin may use it only in task_init. */
#pragma once

#include <stddef.h>

#include "error.h"

#define AUTO_FREE __attribute__((cleanup(memory_release)))

/* Frees the pointer that `variable` points at. */
void memory_release(void *variable);

/* These end the process when memory runs out. */
void *memory_resize(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_share(size_t size)
	__attribute__((returns_nonnull)); /* zeroed, and the same in forks */
char *memory_format(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
