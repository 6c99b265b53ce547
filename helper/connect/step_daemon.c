#include "step_daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/proto/attach.h"
#include "common/proto/tunnel.h"
#include "common/stream/mux.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"

/* Closes `caller`. Unless `tunnel` is NULL, the answer comes with a new channel of that tunnel. */
static void answer_caller(int caller, struct daemon_answer answer, struct mux *tunnel)
{
	int pair[2] = { -1, -1 };

	if (tunnel && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) == 0) {
		mux_open(tunnel, pair[0]);
	} else if (tunnel) {
		answer.line = (struct launcher_line){ "" };
		error_set(&answer.failure, "it cannot carry one more connection (%s); close some",
			  strerror(errno));
	}
	local_send(caller, &answer, sizeof(answer), &pair[1], 1);
	fd_close(&pair[1]);
	close(caller);
}

/*
 * Answers while the step is in use, and for a while after. A tunnel is in use while it has channels,
 * and an attach step while it runs. An attach step sends no frames, so its mux only sees it end.
 */
static void serve(const struct launcher *launcher, bool is_tunnel, int starter, int listener)
{
	const struct daemon_answer answer = { .line = launcher->line };
	struct mux mux = { .input = launcher->stream, .output = launcher->stream };
	int64_t until = NEVER;

	fcntl(launcher->stream, F_SETFL, O_NONBLOCK);
	fd_raise_limit();
	answer_caller(starter, answer, is_tunnel ? &mux : NULL);
	while (clock_now() < until) {
		const enum mux_event event = mux_turn(&mux, listener, until);
		const int caller = event == MUX_CALLED ? local_accept(listener, NULL) : -1;

		/* An attach step that ran its course may have named a server that still runs. */
		if (event == MUX_ENDED && (is_tunnel || mux.received.length == 0))
			break;
		if (event == MUX_ENDED)
			mux.input = -1;
		if (caller >= 0)
			answer_caller(caller, answer, is_tunnel ? &mux : NULL);
		/* That caller stays in the queue, so the next turn would return at once. */
		else if (event == MUX_CALLED && (errno == EMFILE || errno == ENFILE))
			clock_sleep(LOOK_AGAIN_MS);
		if (is_tunnel ? mux.count > 0 : mux.input >= 0)
			until = NEVER;
		else if (until == NEVER)
			until = clock_now() + (listener < 0 ? 0 : STEP_LINGERS_MS);
	}
	mux_free(&mux);
}

static int start(struct launcher *launcher, bool is_tunnel, const struct destination *destination,
		 struct error *err)
{
	const struct launcher_request request = {
		.job = destination->job,
		.nodes = destination->node,
		.name = ATTACH_STEP_NAME,
		.verb = is_tunnel ? "tunnel" : "serve",
		.gpus = is_tunnel ? LAUNCHER_NO_GPUS : LAUNCHER_ALL_GPUS,
		.unbuffered = is_tunnel,
		.long_lived = true,
	};
	const int started = launcher_start(launcher, &request, err);

	dup2(STDOUT_FILENO, STDERR_FILENO);
	return started < 0 ? -1 :
			     launcher_await(launcher, is_tunnel ? TUNNEL_READY : ATTACH_TAG,
					    clock_now() + LAUNCHER_ANSWER_MS, err);
}

void step_daemon_run(enum daemon_kind kind, const struct destination *destination, int starter,
		     int listener)
{
	struct daemon_answer failed = { 0 };
	struct launcher launcher;

	if (start(&launcher, kind == DAEMON_TUNNEL, destination, &failed.failure) < 0) {
		answer_caller(starter, failed, NULL);
		return;
	}
	serve(&launcher, kind == DAEMON_TUNNEL, starter, listener);
	fd_close(&listener);
	launcher_finish(&launcher);
}
