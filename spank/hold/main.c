/* devssh-hold PID [PORT]: Slurm's task in place of its child PID. See common/proto/hold.h. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/proto/hold.h"
#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/stand_in.h"
#include "common/util/text.h"
#include "pmix_port.h"
#include "pmix_relay.h"

/* When each signal last came. Slurm sends both to end a step; TERM alone may be just a warning. */
struct warnings {
	int64_t cont, term;
	bool cancelled;
};

static void note(struct warnings *warnings, int signal_number)
{
	const int64_t now = clock_now();

	if (signal_number == SIGCONT)
		warnings->cont = now;
	if (signal_number == SIGTERM)
		warnings->term = now;
	if (now - warnings->cont < CANCEL_MS && now - warnings->term < CANCEL_MS)
		warnings->cancelled = true;
}

/* The child stops at its exec, so that not even `false` ends before devsshd has seen it. */
static bool resume_after_exec(pid_t child)
{
	if (fd_wait(HOLD_EXEC_WATCH_FD, POLLIN, 0) < 0)
		return false;
	fd_wait(HOLD_SOCKET_FD, POLLIN, clock_now() + LOCAL_PEER_MS);
	kill(child, SIGCONT);
	return true;
}

/* Passes signals on, and returns the child's wait status. */
static int attend(pid_t child, struct warnings *warnings)
{
	sigset_t signals;
	bool began = false;

	/* The plugin has blocked them all since before the fork, so none is lost. */
	sigfillset(&signals);
	for (;;) {
		siginfo_t info;
		int status;

		while (waitpid(child, &status, WNOHANG | WUNTRACED) == child) {
			if (!WIFSTOPPED(status)) {
				/* The child may have died of the TERM while the CONT is still
				 * pending here. */
				sigpending(&signals);
				if (sigismember(&signals, SIGCONT))
					note(warnings, SIGCONT);
				return status;
			}
			began = began || resume_after_exec(child);
		}
		/* What a terminal sends has reached the child already. */
		if (sigwaitinfo(&signals, &info) < 0 || info.si_signo == SIGCHLD ||
		    info.si_code == SI_KERNEL)
			continue;
		note(warnings, info.si_signo);
		kill(child, info.si_signo);
	}
}

/* Ctrl-C and kill are the user's wish, not a crash. */
static bool is_crash(int status)
{
	return status != 0 && !(WIFSIGNALED(status) &&
				(WTERMSIG(status) == SIGINT || WTERMSIG(status) == SIGTERM));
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

	if (local_send(HOLD_SOCKET_FD, &exit_status, sizeof(exit_status), NULL, 0) == 0)
		TEMP_FAILURE_RETRY(poll(watched, COUNT_OF(watched), -1));
}

int main(int argc, char **argv)
{
	struct warnings warnings = { 0 };
	uint32_t child;
	uint32_t pmix_port = 0;

	if (argc == 2 && strcmp(argv[1], HOLD_TRIAL) == 0) {
		pmix_port_divert();
		return EXIT_SUCCESS;
	}
	if (argc < 2 || argc > 3 || !text_to_number(argv[1], &child) ||
	    (argv[2] && !text_to_number(argv[2], &pmix_port)) ||
	    waitid(P_PID, child, &(siginfo_t){ 0 }, WEXITED | WNOHANG | WNOWAIT) < 0) {
		text_print(STDERR_FILENO,
			   "devssh-hold is started by the devssh plugin; use srun --devssh-hold");
		return EXIT_FAILURE;
	}
	close(STDIN_FILENO);
	close(STDOUT_FILENO);
	if (pmix_port)
		pmix_relay_start(HOLD_PMIX_FD, (uint16_t)pmix_port);

	/* Leave the program's process group, or the program would get the group's signals twice. */
	const pid_t group = getpgrp();

	setpgid(0, getpgid(getppid()));

	const int status = attend((pid_t)child, &warnings);

	setpgid(0, group);
	if (is_crash(status) && !warnings.cancelled)
		hold(child_exit_status(status));
	return stand_in_end_like(status);
}
