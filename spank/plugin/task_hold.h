/*
 * The two cases in which devsshd decides when the task ends. Each returns devsshd's end of a
 * socket, or -1.
 */
#pragma once

#include <slurm/spank.h>
#include <stdint.h>

#include "common/util/error.h"

/* Returns in a child, which goes on as the task. See spank/ipc/hold.h. */
int task_hold_failed(spank_t spank, struct error *err);

/* The task of an attach step is `cat`. This makes that socket its stdin. */
int task_hold_attached(struct error *err);
