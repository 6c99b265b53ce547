#include "stand_in.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "child.h"

int stand_in_end_like(int wait_status)
{
	if (WIFSIGNALED(wait_status)) {
		sigset_t fatal;

		/* A core of ours would be of no use, and might overwrite the child's. */
		prctl(PR_SET_DUMPABLE, 0);
		signal(WTERMSIG(wait_status), SIG_DFL);
		sigemptyset(&fatal);
		sigaddset(&fatal, WTERMSIG(wait_status));
		sigprocmask(SIG_UNBLOCK, &fatal, NULL);
		raise(WTERMSIG(wait_status));
	}
	return child_exit_status(wait_status);
}
