/* How many steps a job has started, which no call of libslurm's tells outright. */
#pragma once

#include <stdint.h>

#include "common/util/error.h"
#include "job.h"

/* If the controller does not give the number, `used` is the least that its running steps allow. */
int step_count_used(uint32_t *used, const struct job *job, struct error *err);
