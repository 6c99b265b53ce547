/* The text of --list. It asks the controller nothing. */
#pragma once

#include <stddef.h>
#include <stdio.h>

#include "common/slurm/job.h"

enum list_format { FORMAT_TABLE, FORMAT_JSON, FORMAT_NAMES };

struct listed_job {
	struct job job;	    /* its id is 0 for a saved script that has no live job */
	char endpoint[264]; /* NODE:PORT, or empty */
};

void list_format_write(FILE *out, const struct listed_job *rows, size_t count,
		       enum list_format format);
