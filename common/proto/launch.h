/* How a task is handed to devsshd: by the plugin or, in an attach step, by devssh-node. */
#pragma once

#include <stdbool.h>

#include "common/util/error.h"

/* The line in the job's stderr when there will be no server. */
#define LAUNCH_GOES_ON " (the job goes on without devssh)"
#define LAUNCH_FAILURE "devssh: %s" LAUNCH_GOES_ON

enum launch_fd {
	LAUNCH_STDIN,	    /* /dev/null */
	LAUNCH_STDOUT,	    /* the step's own, for an attach step; else /dev/null */
	LAUNCH_STDERR,	    /* the job's */
	LAUNCH_EXEC_WATCH,  /* reaches end of file when the task execs */
	LAUNCH_ENVIRONMENT, /* the job's, before any container changed it */
	LAUNCH_HOLD,	    /* while open, it keeps a held task, or an attach step, from ending */
	LAUNCH_TASK_END,    /* brings the task's wait status; devsshd shuts it down as it leaves */
	LAUNCH_FD_COUNT,
};

struct launch {
	char *const *arguments; /* options, then "--" and the site's settings */
	char *const *job_environment;
	bool is_attach;
	int hold, task_end; /* may be -1 */
};

/*
 * Returns 0 once devsshd listens, or has itself said why it cannot. It takes the task to have begun
 * when `*exec_pipe` closes, as it does on exec.
 */
int launch_run(const struct launch *launch, int *exec_pipe, struct error *err);
