/* The host's scp, rsync or tmux. It loads on the host; the library then moves it to its caller. */
#pragma once

#include "request.h"
#include "spank/server/base/server.h"

/* Returns its pid, or -1. tmux leads a process group. */
pid_t copy_tool_start(const struct server *server, struct command_request *request,
		      struct error *err);
