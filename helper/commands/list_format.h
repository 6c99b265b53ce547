/* The text of --list. It asks the controller nothing. */
#pragma once

#include <stddef.h>

#include "common/slurm/job.h"

enum listing_format { LISTING_TABLE, LISTING_JSON, LISTING_NAMES };

struct listed_job {
	struct job job;
	char endpoint[264]; /* NODE:PORT, or empty */
};

/* For the caller to free; NULL if memory runs out. */
char *listing_text(const struct listed_job *rows, size_t count, enum listing_format format);
