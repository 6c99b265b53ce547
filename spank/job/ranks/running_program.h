/*
 * The program that a script is running. /proc shows only the environment with which a process
 * began, so it is that program's which has what the script has activated or loaded.
 */
#pragma once

#include "spank/job/process/job_context.h"

/*
 * Gives the target that environment or, while its script is between commands, the last one seen.
 * DEVSSH_PID in it is the program that runs now, and is unset if none does.
 */
void running_program_follow(struct target *target, const struct job_context *job);

/* For a server's child: watches the task as it starts, or all along if it may be held. */
void running_program_watch(const struct job_context *job);
