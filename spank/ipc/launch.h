/* How the plugin hands a task to devsshd: options, then "--" and the site's settings, and these. */
#pragma once

/* The line in the job's stderr when there will be no server. */
#define LAUNCH_GOES_ON " (the job goes on without devssh)"
#define LAUNCH_FAILURE "devssh: %s" LAUNCH_GOES_ON

/* The option of devssh-resolve by which the plugin has a --devssh-keys file checked. */
#define READ_KEYS_OPTION "read-keys"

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
