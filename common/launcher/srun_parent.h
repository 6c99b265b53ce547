/*
 * The process that runs an srun of ours, and keeps it from killing its step. srun does that when it
 * gets SIGTERM, or from Slurm 26.05 SIGPIPE; and a child of srun does it when srun dies.
 */
#pragma once

#include <stdbool.h>

#include "common/util/child.h"
#include "common/util/worker.h"

/*
 * Forks the parent, which exits with srun's status. `stream` is the other end of srun's stdin and
 * stdout. Once the caller has shut `parent`'s channel down, or has died, the parent ends that input
 * and drops the output. Returns -1 with errno on failure.
 *
 * If the step is `long_lived`, SIGTERM and SIGHUP simply kill srun, which spares the step.
 */
int srun_parent_start(struct worker *parent, const struct child *srun, int stream, bool long_lived);

/* Once its step runs, ends the child of srun that would kill it. */
void srun_parent_spare_step(pid_t parent);
