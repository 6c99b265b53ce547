#include "helper/connect/tunnel_daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "helper/base/program.h"
#include "helper/connect/mux.h"
#include "helper/connect/srun.h"
#include "helper/connect/tunnel_end.h"
#include "spank/ipc/attach.h"

static void give_channel(struct mux *mux, int caller)
{
	struct daemon_answer answer = { { TUNNEL_READY }, { "" } };
	int pair[2] = { -1, -1 };

	if (caller < 0)
		return;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) == 0) {
		mux_open(mux, pair[0]);
	} else {
		answer.line = (struct srun_line){ "" };
		error_set(&answer.failure, "it cannot carry one more connection (%s); close some",
			  strerror(errno));
	}
	daemon_answer(caller, &answer, pair[1]);
	fd_close(&pair[1]);
}

static void carry(int stream, int starter, int listener)
{
	struct mux mux = { .input = stream, .output = stream };
	int64_t until = NEVER;

	fcntl(stream, F_SETFL, O_NONBLOCK);
	program_raise_file_limit();
	give_channel(&mux, starter);
	while (clock_now() < until) {
		const enum mux_event event = mux_turn(&mux, listener, until);

		if (event == MUX_ENDED)
			break;
		if (event == MUX_CALLED)
			give_channel(&mux, daemon_accept(listener));
		if (mux.count > 0)
			until = NEVER;
		else if (until == NEVER)
			until = clock_now() + (listener < 0 ? 0 : DAEMON_LINGERS_MS);
	}
	mux_free(&mux);
}

/* So that no further step is spent on finding that out. */
static void tell_of_older_node(int starter, int listener)
{
	const struct daemon_answer answer = { { TUNNEL_OPTION }, { "" } };

	daemon_answer(starter, &answer, -1);
	while (listener >= 0 && fd_wait(listener, POLLIN, clock_now() + DAEMON_LINGERS_MS) == 0)
		daemon_answer(daemon_accept(listener), &answer, -1);
}

static void run(const struct attachment *attachment, int starter, int listener)
{
	AUTO_FREE char *program = program_path();
	const struct srun_task task = { ATTACH_STDIO, SRUN_RUN_ARGUMENTS,
					(char *const[]){ program, "--" TUNNEL_SHARED_OPTION, NULL },
					NULL };
	struct daemon_answer failed = { { "" }, { "" } };
	struct error *err = &failed.failure;
	struct srun_line line;
	struct srun srun;

	if (srun_start(&srun, attachment->elsewhere, attachment->destination, &task, err) == 0 &&
	    srun_await(&srun, TUNNEL_READY, &line, err) == 0) {
		carry(srun.stream, starter, listener);
		fd_close(&listener);
		srun_finish(&srun);
	} else if (strstr(err->text, "unknown option --" TUNNEL_SHARED_OPTION)) {
		tell_of_older_node(starter, listener);
	} else {
		daemon_answer(starter, &failed, -1);
	}
}

const struct daemon_kind tunnel_daemon = { "devssh-tunnel", run };
