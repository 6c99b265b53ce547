/* Starting one command beside one rank, where a session of that rank would run it. */
#pragma once

#include "spank/job/process/job_context.h"
#include "spank/job/ranks/ranks.h"

/*
 * `directory` is that of exec -C, or NULL for the home. Returns a child that leads a process group
 * and ends as the command does, or -1.
 */
pid_t rank_command_start(const struct job_context *job, const struct ranked_process *rank,
			 char *const *command, const char *directory, int output, int errors);
