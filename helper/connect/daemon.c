#include "daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/worker.h"
#include "helper/base/status.h"
#include "node_step.h"

#define ANSWER_MS (LAUNCHER_START_MS + LAUNCHER_ANSWER_MS + 5000)
#define ATTEMPTS 3
#define RETRY_MS 10

/* The daemon's descriptors; it closes all others. */
enum { FD_STARTER = STDERR_FILENO + 1, FD_LISTENER, FD_COUNT };

/* A name that is cut short could be another node's, so such a place gets none. */
static bool name_for(struct local_name *name, enum daemon_kind kind,
		     const struct attachment *attachment)
{
	static const char *const names[] = {
		[DAEMON_ATTACH] = "devssh-keeper", [DAEMON_TUNNEL] = "devssh-tunnel"
	};
	const struct destination *destination = attachment->destination;

	return snprintf(name->text, sizeof(name->text), "%s/%u/%s/%u/%u/%s", names[kind], getuid(),
			attachment->cluster->name, destination->job, destination->restart,
			destination->node) < (int)sizeof(name->text);
}

/* ssh waits for whoever holds its streams, and a mount is busy while it is someone's directory. */
static bool detach(int starter, int listener)
{
	const int null = open("/dev/null", O_RDWR);
	int kept[FD_COUNT] = { null, null, STDERR_FILENO, starter, listener < 0 ? null : listener };

	for (int fd = 0; fd < FD_COUNT; fd++)
		kept[fd] = fcntl(kept[fd], F_DUPFD, FD_COUNT);
	for (int fd = 0; fd < FD_COUNT; fd++)
		if (dup3(kept[fd], fd, fd > STDERR_FILENO ? O_CLOEXEC : 0) < 0)
			return false;
	fd_close_from(FD_COUNT);
	return setsid() >= 0 && chdir("/") == 0;
}

/* False if no answer came. If it is a failure, the reply's line is empty and `err` has it. */
static bool receive(struct daemon_reply *reply, int daemon, struct error *err)
{
	struct daemon_answer answer;

	if (fd_wait(daemon, POLLIN, clock_now() + ANSWER_MS) < 0 ||
	    local_receive(daemon, &answer, sizeof(answer), &reply->fd, 1) < 0)
		return false;
	answer.line.text[sizeof(answer.line.text) - 1] = '\0';
	answer.failure.text[sizeof(answer.failure.text) - 1] = '\0';
	reply->line = answer.line;
	if (!*answer.line.text)
		*err = answer.failure;
	return true;
}

static bool ask(struct daemon_reply *reply, const struct local_name *name, struct error *err)
{
	/* Without blocking, or a stranger who has the name could make us wait. */
	AUTO_CLOSE int daemon = local_connect(name->text, SOCK_SEQPACKET | SOCK_NONBLOCK, NULL);

	*reply = (struct daemon_reply){ .fd = -1, .reused = true };
	return daemon >= 0 && receive(reply, daemon, err);
}

/* Closes `*listener`, which is -1 if the name is someone else's. */
static int start(struct daemon_reply *reply, enum daemon_kind kind,
		 const struct attachment *attachment, int *listener, struct error *err)
{
	struct worker middle;

	if (worker_fork(&middle) == 0) {
		if (fork() == 0 && detach(middle.channel, *listener))
			step_daemon_run(kind, attachment, FD_STARTER,
					*listener < 0 ? -1 : FD_LISTENER);
		_exit(STATUS_OK);
	}

	AUTO_CLOSE int ours = middle.channel;

	fd_close(listener);
	if (middle.pid > 0)
		child_wait(middle.pid);
	*reply = (struct daemon_reply){ .fd = -1 };
	if (ours < 0 || !receive(reply, ours, err))
		return error_set(
			err, "no process could be kept to run srun; see ulimit -u, and try again");
	return *reply->line.text ? 0 : -1;
}

bool daemon_ask(struct daemon_reply *reply, enum daemon_kind kind,
		const struct attachment *attachment)
{
	struct local_name name;
	struct error unused;

	return name_for(&name, kind, attachment) && ask(reply, &name, &unused) && *reply->line.text;
}

int daemon_start(struct daemon_reply *reply, enum daemon_kind kind,
		 const struct attachment *attachment, struct error *err)
{
	struct local_name name;
	AUTO_CLOSE int listener =
		name_for(&name, kind, attachment) ? local_listen(name.text, SOCK_SEQPACKET) : -1;

	return start(reply, kind, attachment, &listener, err);
}

int daemon_share(struct daemon_reply *reply, enum daemon_kind kind,
		 const struct attachment *attachment, struct error *err)
{
	struct local_name name;

	/* Whoever gets the name starts the step. A daemon may be just starting, or just ending. */
	for (int attempt = 0; attempt < ATTEMPTS && name_for(&name, kind, attachment); attempt++) {
		AUTO_CLOSE int listener = local_listen(name.text, SOCK_SEQPACKET);

		if (listener >= 0)
			return start(reply, kind, attachment, &listener, err);
		if (ask(reply, &name, err))
			return *reply->line.text ? 0 : -1;
		if (errno == ETIMEDOUT)
			break;
		clock_sleep(RETRY_MS);
	}
	return daemon_start(reply, kind, attachment, err);
}
