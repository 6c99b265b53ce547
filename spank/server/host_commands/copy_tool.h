/* The host's scp or rsync. It loads on the host, then the library moves it to where its caller is. */
#pragma once

#include "spank/server/base/server.h"
#include "spank/server/host_commands/request.h"

/* Returns its pid, or -1. */
pid_t copy_tool_start(const struct server *server, struct command_request *request,
		      struct error *err);
