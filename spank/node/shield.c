#include "spank/node/shield.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/text.h"
#include "spank/server/base/children.h"

/* Less than a second, the shortest KillWait that leaves any time at all. */
#define LEAVING_MS 800

static _Noreturn void await(pid_t worker, int signals)
{
	int64_t deadline = NEVER;
	int status = 0;

	while (waitpid(worker, &status, WNOHANG) == 0 && fd_wait(signals, POLLIN, deadline) == 0) {
		if (children_read_signals(signals) && deadline == NEVER) {
			kill(worker, SIGTERM);
			deadline = clock_now() + LEAVING_MS;
		}
	}
	if (WIFSIGNALED(status))
		text_print(
			STDERR_FILENO,
			"devssh: devssh-node was killed by signal %d; if the job is short of memory, ask for more",
			WTERMSIG(status));
	_exit(EXIT_SUCCESS);
}

int shield_raise(struct error *err)
{
	sigset_t watched;

	sigemptyset(&watched);
	sigaddset(&watched, SIGCHLD);
	sigaddset(&watched, SIGTERM);

	AUTO_CLOSE int signals = signalfd(-1, &watched, SFD_NONBLOCK | SFD_CLOEXEC);
	const pid_t worker = signals < 0 ? -1 : fork();

	if (worker < 0)
		return error_set(err, "cannot start a process: %s; see the job's ulimit -u and -n",
				 strerror(errno));
	if (worker > 0)
		await(worker, signals);
	return 0;
}
