#include "session_step.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/launcher/launcher.h"
#include "common/proto/node.h"
#include "common/proto/runner.h"
#include "common/slurm/guard.h"
#include "common/slurm/step.h"
#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/worker.h"

#define START_MS 5000	/* how long a login waits. A step that comes later serves the next. */
#define CONTROLLER_S 20 /* less than RETRY_LONGEST_MS, so that two attempts seldom overlap */

/* The server's record is a file of these. For each set of GPUs, the last one counts. */
struct attempt {
	struct gpus gpus;
	struct local_name socket; /* empty if there is no step */
	struct error failure;
	int64_t made_at;
};

static void record(const struct server *server, struct attempt attempt)
{
	attempt.made_at = clock_now();
	fcntl(server->session_steps, F_SETFL, O_APPEND);
	fd_write_all(server->session_steps, &attempt, sizeof(attempt));
}

/* `made_at` is 0 if there was no attempt. */
static struct attempt last_attempt(const struct server *server, struct gpus gpus)
{
	struct attempt last = { .gpus = gpus };
	struct attempt next;

	for (off_t offset = 0;
	     pread(server->session_steps, &next, sizeof(next), offset) == (ssize_t)sizeof(next);
	     offset += (off_t)sizeof(next))
		if (gpus_are_same(next.gpus, gpus))
			last = next;
	return last;
}

static int launch(struct launcher *launcher, const struct server *server, pid_t main_process,
		  struct gpus gpus, struct error *err)
{
	AUTO_FREE char *lifeline =
		memory_format("/proc/%d/fd/%d", main_process, server->lifeline[0]);
	const struct launcher_request request = { .job = server->job.id,
						  .nodes = server->job.node,
						  .name = SESSION_STEP_NAME,
						  .verb = "sessions",
						  .words = (char *const[]){ lifeline, NULL },
						  .gpus = LAUNCHER_THESE_GPUS,
						  .these = gpus,
						  .long_lived = true };
	struct cluster cluster;

	/* A task that cannot be run would show in the job's DerivedExitCode. */
	if (access(NODE_PROGRAM, X_OK) < 0)
		return error_set(err, "%s is missing", NODE_PROGRAM);
	guard_arm("devssh", CONTROLLER_S);
	cluster_open(&cluster);
	if (launcher_start(launcher, &request, err) < 0)
		return -1;
	return launcher_await(launcher, RUNNER_STEP_READY, NEVER, err);
}

/* The attempt goes on after a login has given up on it. devssh-srun then looks after srun. */
static void try_to_launch(const struct server *server, pid_t main_process, struct gpus gpus)
{
	struct attempt attempt = { .gpus = gpus };
	struct launcher launcher;

	if (launch(&launcher, server, main_process, gpus, &attempt.failure) == 0)
		text_copy(attempt.socket.text, sizeof(attempt.socket.text),
			  launcher.line.text + strlen(RUNNER_STEP_READY));
	record(server, attempt);
}

/* The step outlives this connection, so the server's main process must adopt its srun. */
static void start_step(const struct server *server, struct gpus gpus)
{
	const pid_t main_process = getppid();
	struct worker middle;

	prctl(PR_SET_CHILD_SUBREAPER, 0);
	if (worker_start(&middle, "devssh-step", &server->session_steps, 1) == 0) {
		if (fork() == 0)
			try_to_launch(server, main_process, gpus);
		_exit(EXIT_SUCCESS);
	}

	/* The channel closes when the attempt has been recorded. */
	AUTO_CLOSE int outcome = middle.channel;

	if (middle.pid > 0)
		child_wait(middle.pid);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	if (outcome >= 0)
		fd_wait(outcome, POLLIN, clock_now() + START_MS);
}

static int dial(const struct attempt *attempt)
{
	return *attempt->socket.text ? local_connect(attempt->socket.text, SOCK_SEQPACKET, NULL) :
				       -1;
}

static int connect_in_turn(const struct server *server, struct gpus gpus, struct error *err)
{
	struct attempt attempt = last_attempt(server, gpus);
	const int64_t now = clock_now();
	int fd = dial(&attempt);

	/* A failure stands for a while, so that not every login waits for a silent controller. */
	if (fd < 0 && !(*attempt.failure.text && now < attempt.made_at + RETRY_LONGEST_MS)) {
		start_step(server, gpus);
		attempt = last_attempt(server, gpus);
		fd = dial(&attempt);
		if (fd < 0 && (attempt.made_at < now || !*attempt.failure.text)) {
			attempt = (struct attempt){ .gpus = gpus };
			error_set(&attempt.failure, "Slurm gave none in %d s", START_MS / 1000);
			record(server, attempt);
		}
	}
	*err = attempt.failure;
	return fd;
}

static void set_lock(const struct server *server, short type)
{
	fcntl(server->session_steps, F_SETLKW, &(struct flock){ .l_type = type });
}

int session_step_connect(const struct server *server, struct gpus gpus, struct error *err)
{
	if (!server->job.settings.attach)
		return error_set(err, "this site sets attach=no");
	/* Logins that come together take turns, and so share one step. */
	set_lock(server, F_WRLCK);

	const int fd = connect_in_turn(server, gpus, err);

	set_lock(server, F_UNLCK);
	return fd;
}
