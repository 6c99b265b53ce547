/* Making one text of many words. Each result is the caller's to free. */
#pragma once

#include <stdint.h>

#include "list.h"

char *words_join(const struct list *words, const char *between);

/* As in "0-3,7". It sorts `numbers`. */
char *words_ranges(uint32_t *numbers, size_t count);

/* A command line from which sh, csh and fish take just these words. */
char *words_quote(char *const *words);
