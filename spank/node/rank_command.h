/* Starting one command beside one rank, where a session of that rank would run it. */
#pragma once

#include "spank/job/ranks/ranks.h"
#include "spank/server/base/server.h"

/* Returns a child that leads a process group and ends as the command does, or -1. */
pid_t beside_start(const struct server *server, const struct ranked_process *rank,
		   char *const *command, int output, int errors);
