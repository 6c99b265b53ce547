/* What libslurm knows of a node's slurmd. The caller has called cluster_open(). */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "step.h"

/* Slurm's KillWait. */
uint32_t slurmd_kill_wait_seconds(void);

/*
 * Asks the node's slurmd about a step that runs there. This has no guard, and may take
 * MessageTimeout. Several threads may call it at once.
 */
bool slurmd_answers(const struct running_step *step, const char *node);

/* Whether slurmd_answers() dials `address`. It goes by slurm.conf, which is stale for a cloud node.
 */
bool slurmd_is_dialled_at(const char *node, const char *address);
