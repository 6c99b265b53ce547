/* Saying on stderr what is waited for: one live line on a terminal, else a line for each change. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/util/error.h"

struct progress {
	bool live;
	struct error shown;
};

void progress_begin(struct progress *progress);
void progress_show(struct progress *progress, const char *text, int64_t seconds_waited);

/* Wipes the live line. Call it before anything else is printed. */
void progress_clear(struct progress *progress);
