#include "helper/connect/attach_daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/worker.h"
#include "helper/base/status.h"
#include "helper/connect/srun.h"
#include "spank/ipc/attach.h"

#define ANSWER_MS (SRUN_ANSWER_MS + 5000)
#define ATTEMPTS 3
#define RETRY_MS 10

/* The daemon's descriptors; it closes all others. */
enum { FD_STARTER = STDERR_FILENO + 1, FD_LISTENER, FD_COUNT };

/* Text, so that it reads the same across an upgrade. */
struct answer {
	struct srun_line tag;
	struct error failure; /* if the tag is empty */
};

/* A name that is cut short could be another node's, so such a place gets none. */
static bool name_for(struct local_name *name, const struct attachment *attachment)
{
	const struct place *place = attachment->place;

	return snprintf(name->text, sizeof(name->text), "devssh-keeper/%u/%s/%u/%u/%s", getuid(),
			attachment->cluster->name, place->job, place->restart,
			place->node) < (int)sizeof(name->text);
}

static void answer_caller(const struct answer *answer)
{
	AUTO_CLOSE int caller = local_accept(FD_LISTENER, NULL);

	if (caller >= 0)
		local_send(caller, answer, sizeof(*answer), NULL, 0);
}

static void serve(const struct srun *srun, const struct answer *answer, bool listens)
{
	struct pollfd watched[] = { { srun->stream, POLLIN, 0 },
				    { listens ? FD_LISTENER : -1, POLLIN, 0 } };
	char unwanted[512];

	while (poll(watched, COUNT_OF(watched), -1) >= 0 || errno == EINTR) {
		if (watched[0].revents && read(srun->stream, unwanted, sizeof(unwanted)) <= 0)
			return;
		if (watched[1].revents)
			answer_caller(answer);
	}
}

/* ssh waits for whoever holds its streams, and a mount is busy while it is someone's directory. */
static bool detach(int starter, int listener)
{
	const int null = open("/dev/null", O_RDWR);
	int kept[FD_COUNT] = { null, null, null, starter, listener < 0 ? null : listener };

	for (int fd = 0; fd < FD_COUNT; fd++)
		kept[fd] = fcntl(kept[fd], F_DUPFD, FD_COUNT);
	for (int fd = 0; fd < FD_COUNT; fd++)
		if (dup3(kept[fd], fd, fd > STDERR_FILENO ? O_CLOEXEC : 0) < 0)
			return false;
	fd_close_from(FD_COUNT);
	return setsid() >= 0 && chdir("/") == 0;
}

static void keep(const struct attachment *attachment, bool listens)
{
	static char *const command[] = { "/bin/cat", NULL };
	struct answer answer = { { "" }, { "" } };
	struct srun srun;
	const bool runs = srun_start(&srun, attachment->elsewhere, attachment->place, ATTACH_PORT,
				     command, &answer.failure) == 0 &&
			  srun_await(&srun, "devssh=", &answer.tag, &answer.failure) == 0;

	if (!runs)
		answer.tag = (struct srun_line){ "" };
	local_send(FD_STARTER, &answer, sizeof(answer), NULL, 0);
	close(FD_STARTER);
	if (!runs)
		return;
	serve(&srun, &answer, listens);
	close(FD_LISTENER);
	child_wait(srun.pid);
}

static bool receive(struct answer *answer, int fd)
{
	if (fd_wait(fd, POLLIN, clock_now() + ANSWER_MS) < 0 ||
	    local_receive(fd, answer, sizeof(*answer), NULL, 0) < 0)
		return false;
	answer->tag.text[sizeof(answer->tag.text) - 1] = '\0';
	answer->failure.text[sizeof(answer->failure.text) - 1] = '\0';
	return true;
}

static int take(struct comment_tag *server, const struct answer *answer, struct error *err)
{
	const char *tag = answer->tag.text;

	if (!*tag)
		return error_set(err, "%s", answer->failure.text);
	if (!comment_tag_parse(server, tag, strlen(tag)))
		return error_set(
			err,
			"it answered \"%.100s\"; ask the admin whether the node has the same devssh",
			tag);
	return 0;
}

/* Closes `*listener`, which is -1 if the name is someone else's. */
static int start(struct comment_tag *server, const struct attachment *attachment, int *listener,
		 struct error *err)
{
	struct answer answer;
	struct worker middle;

	if (worker_fork(&middle) == 0) {
		if (fork() == 0 && detach(middle.channel, *listener))
			keep(attachment, *listener >= 0);
		_exit(STATUS_OK);
	}

	AUTO_CLOSE int ours = middle.channel;

	fd_close(listener);
	if (middle.pid > 0)
		child_wait(middle.pid);
	if (ours < 0 || !receive(&answer, ours))
		return error_set(
			err, "no process could be kept to run srun; see ulimit -u, and try again");
	return take(server, &answer, err);
}

int attach_daemon_start(struct comment_tag *server, const struct attachment *attachment,
			struct error *err)
{
	struct local_name name;
	AUTO_CLOSE int listener =
		name_for(&name, attachment) ? local_listen(name.text, SOCK_SEQPACKET) : -1;

	return start(server, attachment, &listener, err);
}

int attach_daemon_share(struct comment_tag *server, bool *reused,
			const struct attachment *attachment, struct error *err)
{
	struct local_name name;
	struct answer answer;

	*reused = false;
	/* Whoever gets the name starts the step. A daemon may be just starting, or just ending. */
	for (int attempt = 0; attempt < ATTEMPTS && name_for(&name, attachment); attempt++) {
		AUTO_CLOSE int listener = local_listen(name.text, SOCK_SEQPACKET);

		if (listener >= 0)
			return start(server, attachment, &listener, err);

		/* Without blocking, or a stranger who has the name could make us wait. */
		AUTO_CLOSE int daemon =
			local_connect(name.text, SOCK_SEQPACKET | SOCK_NONBLOCK, NULL);

		if (daemon >= 0 && receive(&answer, daemon)) {
			*reused = true;
			return take(server, &answer, err);
		}
		if (errno == ETIMEDOUT)
			break;
		clock_sleep(RETRY_MS);
	}
	return attach_daemon_start(server, attachment, err);
}
