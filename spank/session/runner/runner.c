#include "runner.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/proto/runner.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "run.h"
#include "spank/job/gpus/gpus.h"
#include "spank/job/process/cgroup.h"
#include "spank/job/process/children.h"
#include "spank/job/process/processes.h"

enum { WATCH_SUPERVISOR, WATCH_SIGNALS, WATCH_LISTENER, WATCH_COUNT };

/* The sessions' step has no server, so the supervisor sends what we must know of the job. */
static int set_up(struct runner_setup *setup, struct job_context *job, int supervisor)
{
	int fds[RUNNER_SETUP_FD_COUNT];

	if (local_receive(supervisor, setup, sizeof(*setup), fds, RUNNER_SETUP_FD_COUNT) < 0)
		return -1;
	*job = (struct job_context){
		.id = setup->job,
		.node = setup->node,
		.owner = setup->owner,
		.cluster = setup->cluster,
		.settings = { .slurm_commands = setup->slurm_commands, .ptrace = setup->ptrace },
		.library = fds[RUNNER_LIBRARY],
		.environment = fds[RUNNER_JOB_ENVIRONMENT],
	};

	const struct runner_reply reply = { .has_those_gpus = gpus_are_ours(job, setup->gpus) };
	AUTO_CLOSE int memory_events = cgroup_open_memory_events();
	AUTO_CLOSE int mounts = process_open(getpid(), "ns/mnt", O_RDONLY);
	const int sent[RUNNER_REPLY_FD_COUNT] = { memory_events, mounts };

	return local_send(supervisor, &reply, sizeof(reply), sent, RUNNER_REPLY_FD_COUNT);
}

static enum runner_order take_order(struct pollfd *watched)
{
	enum runner_order order;
	AUTO_CLOSE int fd = -1;

	if (local_receive(watched[WATCH_SUPERVISOR].fd, &order, sizeof(order), &fd, 1) < 0) {
		watched[WATCH_SUPERVISOR].fd = -1;
		return RUNNER_CLIENT_LEFT;
	}
	if (order == RUNNER_LISTEN)
		watched[WATCH_LISTENER].fd = fd_take(&fd);
	return order;
}

void runner_serve(int supervisor)
{
	AUTO_CLOSE int signals = children_adopt();
	struct pollfd watched[WATCH_COUNT] = { { supervisor, POLLIN, 0 },
					       { signals, POLLIN, 0 },
					       { -1, POLLIN, 0 } };
	struct runner_setup setup;
	struct job_context job;
	enum runner_order order = RUNNER_LISTEN;

	if (signals < 0 || set_up(&setup, &job, supervisor) < 0)
		return;
	while (order != RUNNER_HANG_UP &&
	       (children_reap(NULL, NULL) || order != RUNNER_CLIENT_LEFT) &&
	       (poll(watched, WATCH_COUNT, -1) >= 0 || errno == EINTR)) {
		/* The supervisor tells the sessions why they end, and only then lets us end them. */
		if (children_read_signals(signals))
			shutdown(supervisor, SHUT_WR);
		if (watched[WATCH_LISTENER].revents)
			run_accept(&job, &setup, watched[WATCH_LISTENER].fd);
		else if (watched[WATCH_SUPERVISOR].revents)
			order = take_order(watched);
	}
	fd_close(&watched[WATCH_LISTENER].fd);
	children_hang_up();
	children_end(signals, clock_now() + RUNNER_HANG_UP_MS);
}
