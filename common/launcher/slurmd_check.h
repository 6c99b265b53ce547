/* Finding the nodes of a job whose slurmd is down or hangs, before the controller knows. */
#pragma once

#include <stdint.h>

#include "common/util/list.h"

/* Moves such nodes from `nodes` to `silent`. A node that cannot be asked stays. */
void slurmd_check(struct list *nodes, struct list *silent, uint32_t job, int64_t deadline);
