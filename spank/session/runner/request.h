/* One request on the channel of common/proto/lend.h. */
#pragma once

#include <sys/types.h>

#include "common/proto/lend.h"
#include "common/proto/target.h"
#include "common/util/list.h"

struct command_request {
	enum tool_kind { TOOL_NONE, TOOL_COPY, TOOL_TMUX, TOOL_SLURM, TOOL_SHELL } kind;
	pid_t caller;
	struct target place; /* where the caller stands */
	int fds[LEND_FD_COUNT];
	struct list argv; /* has the program's name, at least */
	struct list environment;
};
