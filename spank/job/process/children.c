#include "children.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "processes.h"

#define KILL_ROUNDS 100

int children_adopt(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	sigaddset(&signals, SIGTERM);
	if (prctl(PR_SET_CHILD_SUBREAPER, 1) < 0 || sigprocmask(SIG_BLOCK, &signals, NULL) < 0)
		return -1;
	return signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
}

bool children_read_signals(int signals)
{
	struct signalfd_siginfo info;
	bool terminated = false;

	while (read(signals, &info, sizeof(info)) == (ssize_t)sizeof(info))
		terminated |= info.ssi_signo == SIGTERM;
	return terminated;
}

bool children_reap(pid_t *watched, int *status)
{
	int wait_status;
	pid_t pid;

	while ((pid = waitpid(-1, &wait_status, WNOHANG)) > 0) {
		if (!watched || pid != *watched)
			continue;
		*watched = 0;
		if (status)
			*status = child_exit_status(wait_status);
	}
	return pid == 0;
}

void children_hang_up(void)
{
	AUTO_PROCESSES struct processes all = processes_below(getpid());

	for (size_t i = 0; i < all.count; i++) {
		kill(all.items[i].pid, SIGHUP);
		kill(all.items[i].pid, SIGTERM);
	}
}

bool children_await(int signals, pid_t *watched, int *status, int64_t deadline)
{
	while (children_reap(watched, status) && (!watched || *watched)) {
		if (fd_wait(signals, POLLIN, deadline) < 0)
			return false;
		children_read_signals(signals);
	}
	return true;
}

void children_end(int signals, int64_t deadline)
{
	/* In rounds, since a descendant may fork while the list is read. */
	for (int round = 0; round < KILL_ROUNDS && !children_await(signals, NULL, NULL, deadline);
	     round++) {
		AUTO_PROCESSES struct processes all = processes_below(getpid());

		for (size_t i = 0; i < all.count; i++)
			kill(all.items[i].pid, SIGKILL);
		deadline = clock_now() + LOOK_AGAIN_MS;
	}
}
