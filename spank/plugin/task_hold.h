/* Under --devssh-hold, devsshd decides when a task that has failed ends. See common/proto/hold.h. */
#pragma once

#include <slurm/spank.h>
#include <stdint.h>

#include "common/util/error.h"

/* Returns in a child, which goes on as the task, with devsshd's end of a socket; or -1. */
int task_hold_failed(spank_t spank, struct error *err);
