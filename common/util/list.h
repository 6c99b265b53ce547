/* A growing, NULL-terminated list of strings: an argument vector or an environment. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "error.h"

#define AUTO_LIST __attribute__((cleanup(list_free)))

/* The most that Linux lets a program's arguments and environment take, pointers included. */
#define LIST_BYTES_MAX ((size_t)6 << 20)

/* Starts out as { 0 }. `items` is NULL until the first is added. */
struct list {
	char **items;
	size_t count;
};

void list_free(struct list *list);
void list_add(struct list *list, const char *format, ...) PRINTF_LIKE(2, 3);
void list_add_all(struct list *list, char *const *items);
bool list_has(const struct list *list, const char *item);

/* Adds the NUL-terminated strings in a file. Returns -1 if it cannot be read or is too big. */
int list_read(struct list *list, int fd);

/* The reverse. Returns -1 with errno if `fd` cannot be written. */
int list_print(char *const *items, int fd);

/* The same, as a file in memory; or -1. */
int list_write(char *const *items);

/* The same, over what such a file held. */
void list_rewrite(const struct list *list, int fd);
