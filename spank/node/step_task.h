/*
 * Slurm sends every step the signals that are meant for the job's program, and keeps the worst
 * status of any task as the job's DerivedExitCode. So the task itself does nothing but wait.
 */
#pragma once

#include <stdint.h>

#include "common/util/error.h"

/* What ends the work early. */
enum shield_ending {
	SHIELD_TERM,
	SHIELD_TERM_OR_INPUT, /* the end of stdin too */
	SHIELD_KILL_WAIT,     /* only the end of the job, and as late as Slurm allows */
};

/*
 * Returns 0 in a child, which does the work, or -1. The task exits with 0 once that child has
 * ended, however it ended. At an early ending the child gets SIGTERM and only a moment, so that
 * Slurm never has to kill the task. The caller has blocked all signals.
 */
int shield_raise(enum shield_ending ending, uint32_t job, struct error *err);
