/* A Slurm command for a session. It runs on the host, where Slurm's configuration and MUNGE are. */
#pragma once

#include "request.h"
#include "spank/server/base/server.h"

/* Returns its pid, or -1. It changes our own directory, limits and umask to the caller's. */
pid_t slurm_tool_start(const struct server *server, struct command_request *request,
		       struct error *err);
