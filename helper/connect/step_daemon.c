#include "step_daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/proto/attach.h"
#include "common/proto/tunnel.h"
#include "common/stream/mux.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "node_step.h"

/* Long enough for an IDE's next connection, or the next scp of a loop. */
#define LINGERS_MS 15000
#define RETRY_MS 10

/* Sends `answer`, with `fd` unless that is -1, and closes `caller`. */
static void tell(int caller, const struct daemon_answer *answer, int fd)
{
	if (caller >= 0)
		local_send(caller, answer, sizeof(*answer), &fd, 1);
	fd_close(&caller);
}

static int next_caller(int listener)
{
	const int caller = local_accept(listener, NULL);

	/* The caller stays in the queue, so poll() would return at once. */
	if (caller < 0 && (errno == EMFILE || errno == ENFILE))
		clock_sleep(RETRY_MS);
	return caller;
}

/* Until srun ends. Returns true if the step ran its course. */
static bool tell_while_step_runs(int stream, const struct daemon_answer *answer, int listener)
{
	struct pollfd watched[] = { { stream, POLLIN, 0 }, { listener, POLLIN, 0 } };
	char unwanted[512];
	bool spoke = false;

	while (poll(watched, COUNT_OF(watched), -1) >= 0 || errno == EINTR) {
		if (watched[0].revents) {
			if (read(stream, unwanted, sizeof(unwanted)) <= 0)
				break;
			spoke = true;
		}
		if (watched[1].revents)
			tell(next_caller(listener), answer, -1);
	}
	return spoke;
}

/* A step that only named another server ends at once, and its answer holds for a while longer. */
static void give_tags(const struct launcher *launcher, int starter, int listener)
{
	const struct daemon_answer answer = { .line = launcher->line };
	const int64_t until = clock_now() + LINGERS_MS;

	tell(starter, &answer, -1);
	if (!tell_while_step_runs(launcher->stream, &answer, listener) || listener < 0)
		return;
	while (clock_now() < until && fd_wait(listener, POLLIN, until) == 0)
		tell(next_caller(listener), &answer, -1);
}

static void give_channel(struct mux *mux, int caller)
{
	struct daemon_answer answer = { .line.text = TUNNEL_READY };
	int pair[2] = { -1, -1 };

	if (caller < 0)
		return;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) == 0) {
		mux_open(mux, pair[0]);
	} else {
		answer.line = (struct launcher_line){ "" };
		error_set(&answer.failure, "it cannot carry one more connection (%s); close some",
			  strerror(errno));
	}
	tell(caller, &answer, pair[1]);
	fd_close(&pair[1]);
}

/* Until a while after the last has closed. */
static void give_channels(const struct launcher *launcher, int starter, int listener)
{
	struct mux mux = { .input = launcher->stream, .output = launcher->stream };
	int64_t until = NEVER;

	fcntl(launcher->stream, F_SETFL, O_NONBLOCK);
	mux_raise_file_limit();
	give_channel(&mux, starter);
	while (clock_now() < until) {
		const enum mux_event event = mux_turn(&mux, listener, until);

		if (event == MUX_ENDED)
			break;
		if (event == MUX_CALLED)
			give_channel(&mux, next_caller(listener));
		if (mux.count > 0)
			until = NEVER;
		else if (until == NEVER)
			until = clock_now() + (listener < 0 ? 0 : LINGERS_MS);
	}
	mux_free(&mux);
}

static const struct kind {
	const char *verb, *first_line;
	struct launcher_request request;
	void (*serve)(const struct launcher *launcher, int starter, int listener);
} kinds[] = {
	[DAEMON_ATTACH] = { "serve",
			    ATTACH_TAG,
			    { .gpus = LAUNCHER_ALL_GPUS, .long_lived = true },
			    give_tags },
	[DAEMON_TUNNEL] = { "tunnel",
			    TUNNEL_READY,
			    { .gpus = LAUNCHER_NO_GPUS, .unbuffered = true, .long_lived = true },
			    give_channels },
};

static int start(struct launcher *launcher, const struct kind *kind,
		 const struct attachment *attachment, struct error *err)
{
	struct node_step step = { kind->verb, STEP_NONE, NULL, kind->request };

	step.request.job = attachment->destination->job;
	step.request.cluster = attachment->elsewhere;
	step.request.nodes = attachment->destination->node;
	step.request.name = ATTACH_STEP_NAME;

	const int started = node_step_start(launcher, &step, err);

	dup2(STDOUT_FILENO, STDERR_FILENO);
	if (started < 0)
		return -1;

	const enum launcher_answer answer =
		launcher_await(launcher, kind->first_line, clock_now() + LAUNCHER_ANSWER_MS, err);

	if (answer == LAUNCHER_LATE)
		return launcher_give_up(launcher, err);
	return answer == LAUNCHER_LINE ? 0 : -1;
}

void step_daemon_run(enum daemon_kind kind, const struct attachment *attachment, int starter,
		     int listener)
{
	struct daemon_answer failed = { 0 };
	struct launcher launcher;

	if (start(&launcher, &kinds[kind], attachment, &failed.failure) < 0) {
		tell(starter, &failed, -1);
		return;
	}
	kinds[kind].serve(&launcher, starter, listener);
	fd_close(&listener);
	launcher_finish(&launcher);
}
