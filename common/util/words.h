/* Making one text of many words. Each result is the caller's to free. */
#pragma once

#include "list.h"

char *words_join(const struct list *words, const char *between);

/* A command line from which sh, csh and fish take just these words. */
char *words_quote(char *const *words);
