/* The findings of --check: a line each on stdout, printed as they are made. */
#pragma once

#include <stdbool.h>

#include "common/util/error.h"

enum verdict { VERDICT_OK, VERDICT_WARN, VERDICT_FAIL };

struct check {
	unsigned failures;
};

void check_say(struct check *check, enum verdict verdict, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Passes on a line of the server's. False if it is no finding. */
bool check_repeat(struct check *check, const char *line);

/* Returns -1, with `err` filled in, if anything failed. */
int check_conclude(const struct check *check, struct error *err);
