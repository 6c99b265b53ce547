/*
 * Slurm sends every step the signals that are meant for the job's program, and keeps the worst
 * status of any task as the job's DerivedExitCode. So the task itself does nothing but wait.
 */
#pragma once

#include <stdint.h>

#include "common/util/error.h"

/* How long the work has after its SIGTERM. The shortest KillWait that leaves any time is a second. */
#define STEP_TASK_LEAVING_MS 800

/* What ends the work early. */
enum step_ending {
	ENDS_ON_TERM,
	ENDS_ON_TERM_OR_EOF, /* the end of stdin too */
	ENDS_WITH_JOB,	     /* only the end of the job, and as late as Slurm allows */
};

/*
 * Returns 0 in a child, which does the work, or -1. The task exits with 0 once that child has
 * ended, however it ended. At an early ending the child gets SIGTERM and only a moment, so that
 * Slurm never has to kill the task. The caller has blocked all signals.
 */
int step_task_fork(enum step_ending ending, uint32_t job, struct error *err);
