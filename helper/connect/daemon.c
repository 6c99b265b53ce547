#include "daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/slurm/cluster.h"
#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/worker.h"

#define ANSWER_MS (LAUNCHER_START_MS + LAUNCHER_ANSWER_MS + LOCAL_PEER_MS)
#define ATTEMPTS 3

/* ssh waits for whoever holds its streams, and a mount is busy while it is someone's directory. */
static bool detach(void)
{
	AUTO_CLOSE int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	return dup2(null, STDIN_FILENO) >= 0 && dup2(null, STDOUT_FILENO) >= 0 && setsid() >= 0 &&
	       chdir("/") == 0;
}

/* Closes `*listener`, which is -1 if the daemon gets no name. Returns the channel to it, or -1. */
static int start(enum daemon_kind kind, const struct destination *to, int *listener)
{
	struct worker middle;

	if (worker_start(&middle, NULL, listener, 1) == 0) {
		if (fork() == 0 && detach())
			step_daemon_run(kind, to, middle.channel, *listener);
		_exit(EXIT_SUCCESS);
	}
	fd_close(listener);
	if (middle.pid > 0)
		child_wait(middle.pid);
	return middle.channel;
}

/* False, with errno, if no answer came. */
static bool receive(struct daemon_answer *answer, int *fd, int daemon)
{
	if (daemon < 0 ||
	    local_await(daemon, answer, sizeof(*answer), fd, 1, clock_now() + ANSWER_MS) < 0)
		return false;
	answer->line.text[sizeof(answer->line.text) - 1] = '\0';
	answer->failure.text[sizeof(answer->failure.text) - 1] = '\0';
	return true;
}

int daemon_ask(struct daemon_reply *reply, enum daemon_kind kind, enum daemon_use use,
	       const struct destination *to, struct error *err)
{
	struct cluster own;
	struct daemon_answer answer;
	struct local_name name;

	cluster_open(&own);

	/* Job ids repeat across clusters, and SLURM_CONF may give one host several. */
	const char *cluster = cluster_elsewhere() ? cluster_elsewhere() : own.name;
	/* A name that is cut short could be another node's, so it is not used. */
	const bool has_name =
		snprintf(name.text, sizeof(name.text), "devssh-%s/%u/%s/%u/%u/%s",
			 kind == DAEMON_TUNNEL ? "tunnel" : "attach", getuid(), cluster, to->job,
			 to->restart, to->node) < (int)sizeof(name.text);

	/* Whoever gets the name starts the step. A daemon may be just starting, or just ending. */
	for (int attempt = 1;; attempt++) {
		const bool may_start = use != DAEMON_EXISTING;
		int listener = has_name && may_start ? local_listen(name.text, SOCK_SEQPACKET) : -1;
		const bool starts = may_start && (listener >= 0 || !has_name || use == DAEMON_NEW);
		/* Connect without blocking, or a stranger who has the name could make us wait. */
		AUTO_CLOSE int daemon =
			starts	 ? start(kind, to, &listener) :
			has_name ? local_connect(name.text, SOCK_SEQPACKET | SOCK_NONBLOCK, NULL) :
				   -1;

		*reply = (struct daemon_reply){ .fd = -1, .reused = !starts };
		if (receive(&answer, &reply->fd, daemon))
			break;
		if (!may_start)
			return error_set(err, "no step of devssh's runs there");
		if (starts)
			return error_set(
				err,
				"no process could be kept to run srun; see ulimit -u, and try again");
		if (attempt == ATTEMPTS || errno == ETIMEDOUT)
			use = DAEMON_NEW;
		clock_sleep(LOOK_AGAIN_MS);
	}
	reply->line = answer.line;
	if (!*answer.line.text)
		*err = answer.failure;
	return *answer.line.text ? 0 : -1;
}
