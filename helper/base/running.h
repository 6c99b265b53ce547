/* The user's processes on this host that run one of Slurm's commands. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/util/list.h"

/* Returns how many run `command`. `pids` starts as NULL, and the caller frees it. */
size_t running_find(uint32_t **pids, const char *command);

/* Adds the variables with which a process began. It blocks while that process is stuck. */
int running_read_environment(struct list *environment, uint32_t pid);
