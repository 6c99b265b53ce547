#include "sessions.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/proto/runner.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/text.h"
#include "common/util/worker.h"
#include "spank/job/process/children.h"
#include "spank/job/process/processes.h"
#include "spank/session/runner/runner.h"

/* Each runner ends when its supervisor has told the sessions why. */
#define RUNNERS_END_MS (RUNNER_HANG_UP_MS + 200)

enum { WATCH_SERVER, WATCH_SIGNALS, WATCH_LISTENER, WATCH_COUNT };

static void start_runner(int listener)
{
	AUTO_CLOSE int supervisor = local_accept(listener, NULL);

	if (supervisor >= 0 && worker_start(NULL, "devssh-run", &supervisor, 1) == 0) {
		runner_serve(supervisor);
		_exit(EXIT_SUCCESS);
	}
}

static void tell_runners_to_end(void)
{
	AUTO_PROCESSES struct processes below = processes_below(getpid());

	for (size_t i = 0; i < below.count; i++)
		if (below.items[i].parent == getpid())
			kill(below.items[i].pid, SIGTERM);
}

static void serve(int lifeline, int signals, int listener)
{
	struct pollfd watched[WATCH_COUNT] = { { lifeline, POLLIN, 0 },
					       { signals, POLLIN, 0 },
					       { listener, POLLIN, 0 } };

	while ((poll(watched, WATCH_COUNT, -1) >= 0 || errno == EINTR) &&
	       !watched[WATCH_SERVER].revents) {
		if (children_read_signals(signals)) {
			tell_runners_to_end();
			return;
		}
		children_reap(NULL, NULL);
		if (watched[WATCH_LISTENER].revents)
			start_runner(listener);
	}
}

/* poll() reports no hang-up on a pipe that had no writer when it was opened. */
static bool has_writer(int lifeline)
{
	return read(lifeline, &(char){ 0 }, 1) < 0 && errno == EAGAIN;
}

int sessions_serve(const struct verb_call *call, struct error *err)
{
	const char *path = call->words[0];
	const char *task = getenv("SLURM_LOCALID");

	/* Slurm binds a task to some of a step's GPUs only if the step has a second task. */
	if (task && strcmp(task, "0") != 0)
		return 0;

	const struct local_name name = local_random_name();
	AUTO_CLOSE int lifeline = path ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;

	if (!has_writer(lifeline))
		return error_set(err, "the job's server has ended, or this step cannot see it");

	AUTO_CLOSE int signals = children_adopt();
	AUTO_CLOSE int listener = local_listen(name.text, SOCK_SEQPACKET);

	if (signals < 0 || listener < 0)
		return error_set(err, "cannot make a socket: %s", strerror(errno));
	text_print(STDOUT_FILENO, RUNNER_STEP_READY "%s", name.text);
	serve(lifeline, signals, listener);
	fd_close(&listener);
	children_end(signals, clock_now() + RUNNERS_END_MS);
	return 0;
}
