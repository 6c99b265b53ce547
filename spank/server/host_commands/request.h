/* One request on the channel of spank/ipc/lend.h. */
#pragma once

#include <sys/types.h>

#include "common/util/list.h"
#include "spank/ipc/lend.h"

struct command_request {
	enum tool_kind { TOOL_NONE, TOOL_COPY, TOOL_TMUX, TOOL_SLURM, TOOL_SHELL } kind;
	pid_t caller;
	int fds[LEND_FD_COUNT];
	struct list argv; /* has the program's name, at least */
	struct list environment;
};
