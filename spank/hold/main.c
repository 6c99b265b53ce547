/* devssh-hold PID: Slurm's task in place of its child PID. See spank/ipc/hold.h. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/text.h"
#include "spank/ipc/hold.h"

#define CAPTURE_MS 5000

/* The child is traced until its exec, so that not even `false` ends before devsshd has seen it. */
static void resume(pid_t child, int signal_number)
{
	if (signal_number != SIGTRAP) {
		ptrace(PTRACE_CONT, child, NULL, (long)signal_number);
		return;
	}
	fd_wait(HOLD_SOCKET_FD, POLLIN, clock_now() + CAPTURE_MS);
	ptrace(PTRACE_DETACH, child, NULL, NULL);
}

/* Returns the child's wait status. `cancelled` says whether Slurm has told the step to end. */
static int attend(pid_t child, const sigset_t *signals, bool *cancelled)
{
	for (;;) {
		siginfo_t info;
		int status;

		while (waitpid(child, &status, WNOHANG) == child) {
			if (!WIFSTOPPED(status))
				return status;
			resume(child, WSTOPSIG(status));
		}
		/* What a terminal sends has reached the child already. */
		if (sigwaitinfo(signals, &info) < 0 || info.si_signo == SIGCHLD ||
		    info.si_code == SI_KERNEL)
			continue;
		*cancelled = *cancelled || info.si_signo == SIGTERM;
		kill(child, info.si_signo);
	}
}

static void hold(int exit_status)
{
	sigset_t endings;

	sigemptyset(&endings);
	sigaddset(&endings, SIGTERM);
	sigaddset(&endings, SIGINT);
	sigaddset(&endings, SIGHUP);

	struct pollfd watched[] = { { HOLD_SOCKET_FD, POLLRDHUP, 0 },
				    { signalfd(-1, &endings, 0), POLLIN, 0 } };

	if (send(HOLD_SOCKET_FD, &(unsigned char){ (unsigned char)exit_status }, 1, MSG_NOSIGNAL) ==
	    1)
		TEMP_FAILURE_RETRY(poll(watched, COUNT_OF(watched), -1));
}

int main(int argc, char **argv)
{
	bool cancelled = false;
	sigset_t signals;
	uint32_t child;

	if (argc == 2 && strcmp(argv[1], HOLD_TRIAL) == 0)
		return EXIT_SUCCESS;
	if (argc != 2 || !text_to_number(argv[1], &child) ||
	    waitid(P_PID, child, &(siginfo_t){ 0 }, WEXITED | WNOHANG | WNOWAIT) < 0) {
		text_print(STDERR_FILENO,
			   "devssh-hold is started by the devssh plugin; use srun --devssh-hold");
		return EXIT_FAILURE;
	}
	/* The plugin has blocked them all since before the fork, so none is lost. */
	sigfillset(&signals);
	close(STDIN_FILENO);
	close(STDOUT_FILENO);

	const int status = attend((pid_t)child, &signals, &cancelled);

	/* Ctrl-C is the user's wish, not a crash. */
	if (status != 0 && !cancelled && !(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT))
		hold(child_exit_status(status));
	return child_end_like(status);
}
