/* A list that is an environment of NAME=VALUE. */
#pragma once

#include <stdint.h>

#include "list.h"

const char *variables_get(const struct list *list, const char *name);

/* Returns `otherwise` if the variable is not set, or is not a number. */
uint32_t variables_number(const struct list *list, const char *name, uint32_t otherwise);

/* A NULL `value` removes the variable. `value` may point into the list. */
void variables_set(struct list *list, const char *name, const char *value);

/* Removes every variable whose NAME=VALUE starts with one of the NULL-terminated `prefixes`. */
void variables_drop(struct list *list, const char *const *prefixes);
