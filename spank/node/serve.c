#include "serve.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/proto/attach.h"
#include "common/proto/launch.h"
#include "common/site/site.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "step_task.h"

/* The server must have left before this process is given up on. */
#define LEAVING_MS (STEP_TASK_LEAVING_MS - 50)

static int start_server(const struct job_context *job, int hold, int task_end, struct error *err)
{
	const char *own_step = getenv("SLURM_STEP_ID");
	AUTO_LIST struct list arguments = { 0 };
	AUTO_LIST struct list environment = { 0 };
	AUTO_CLOSE int exec_pipe = -1;

	list_add(&arguments, "--job=%u", job->id);
	list_add(&arguments, "--step=%s", own_step ? own_step : "");
	list_add(&arguments, "--node=%s", job->node);
	list_add(&arguments, "--" ATTACH_OPTION "=yes");
	list_add(&arguments, "--");
	if (site_add_settings(&arguments, err) < 0)
		return -1;
	list_read(&environment, job->environment);

	const struct launch launch = { arguments.items, environment.items, true, hold, task_end };

	return launch_run(&launch, &exec_pipe, err);
}

int serve_step(const struct verb_call *call, struct error *err)
{
	const struct job_context *job = &call->job;
	int hold[2];
	int task_end[2];
	sigset_t term;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, hold) < 0 ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, task_end) < 0)
		return error_set(err, "cannot make a socket: %s", strerror(errno));
	/* In a job that runs nothing else, sessions take this for their task's directory. */
	if (chdir(job->owner.home) < 0 && chdir("/tmp") < 0)
		return error_set(err, "cannot enter the home or /tmp: %s", strerror(errno));
	if (start_server(job, hold[1], task_end[1], err) < 0)
		return -1;
	close(hold[1]);
	close(task_end[1]);
	sigemptyset(&term);
	sigaddset(&term, SIGTERM);

	struct pollfd watched[] = { { hold[0], POLLIN, 0 }, { signalfd(-1, &term, 0), POLLIN, 0 } };

	poll(watched, COUNT_OF(watched), -1);
	if (!watched[1].revents)
		fd_write_all(STDOUT_FILENO, "\n", 1);
	shutdown(task_end[0], SHUT_WR);
	fd_wait(task_end[0], POLLRDHUP, clock_now() + LEAVING_MS);
	return 0;
}
