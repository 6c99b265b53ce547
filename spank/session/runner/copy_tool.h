/* The host's scp, rsync or tmux. It loads on the host; the library then moves it to its caller. */
#pragma once

#include "request.h"
#include "spank/job/process/job_context.h"

/* Returns its pid, or -1. tmux leads a process group. */
pid_t copy_tool_start(const struct job_context *job, struct command_request *request,
		      struct error *err);
