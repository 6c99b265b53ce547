/* A length of time as users type it: 90s, 30m, 2h, 1d. */
#pragma once

#include <stdint.h>

#include "error.h"

/* Returns 0, or -1 with `err` filled in and `seconds` untouched. Zero is refused. */
int duration_parse(uint32_t *seconds, const char *text, struct error *err);

struct duration_text {
	char text[16];
};

/* In the largest unit that divides it. */
struct duration_text duration_text(uint32_t seconds);
