/* What libslurm knows of a node's slurmd. The caller has called cluster_open(). */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "step.h"

/* Slurm's KillWait. */
uint32_t slurmd_kill_wait_seconds(void);

/*
 * Asks it about a step that runs there. This has no guard, and may take MessageTimeout; threads may
 * call it at once.
 */
bool slurmd_answers(const struct running_step *step, const char *node);

/* Whether that call dials this NodeAddr. It takes slurm.conf's, which a cloud node may have left. */
bool slurmd_is_dialled_at(const char *node, const char *address);
