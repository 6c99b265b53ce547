/* A Slurm command for a session. It runs on the host, where Slurm's configuration and MUNGE are. */
#pragma once

#include "request.h"
#include "spank/job/process/job_context.h"

/* Returns its pid, or -1. It changes our own directory, limits and umask to the caller's. */
pid_t slurm_tool_start(const struct job_context *job, struct command_request *request,
		       struct error *err);
