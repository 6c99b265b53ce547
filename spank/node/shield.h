/*
 * Slurm sends every step the signals that are meant for the job's program, and keeps the worst
 * status of any task as the job's DerivedExitCode. So the task itself does nothing but wait.
 */
#pragma once

#include "common/util/error.h"

/*
 * Returns 0 in a child, which does the work, or -1. The task exits with 0 once that child has
 * ended, however it ended. It passes SIGTERM on, and then waits for only a moment, so that Slurm
 * never has to kill it. The caller has blocked all signals.
 */
int shield_raise(struct error *err);
