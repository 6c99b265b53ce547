/* The findings of --check: a line each on stdout, printed as they are made. */
#pragma once

#include <stdbool.h>

#include "common/util/error.h"

enum verdict { VERDICT_OK, VERDICT_WARN, VERDICT_FAIL };

struct check {
	unsigned failures;
	/* What the checks so far have learnt. */
	bool munge_works, controller_answers;
	bool needs_key; /* the job's server lets nobody in without one */
};

void check_say(struct check *check, enum verdict verdict, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Passes on a line of the server's. False if it is no finding. */
bool check_repeat(struct check *check, const char *line);
