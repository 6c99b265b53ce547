#include "tunnel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/auth/dial.h"
#include "common/proto/tunnel.h"
#include "common/stream/line.h"
#include "common/stream/mux.h"
#include "common/stream/relay.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/worker.h"
#include "spank/job/process/children.h"

#define LOOPBACK "127.0.0.1"
/* The login node ends an unused tunnel much sooner, unless its srun was killed. */
#define ABANDONED_MS 60000

struct far_end {
	const struct job_context *job;
	_Atomic uint16_t *last_port; /* shared with the channels' processes; 0 until one gets in */
	bool was_asked;
};

static bool parse_request(uint16_t *port, struct purpose *purpose, const char *line)
{
	uint32_t number = 0;
	const char *rest = text_scan_number(line, &number);

	*port = (uint16_t)number;
	return rest && *rest == ',' && number <= UINT16_MAX && purpose_parse(purpose, rest + 1);
}

static void serve_channel(const struct far_end *end, int channel)
{
	struct endpoint endpoint = { .host = LOOPBACK };
	struct purpose purpose;
	struct error err;
	char line[256];

	if (line_read(channel, line, sizeof(line), NEVER) < 0)
		return;
	if (!parse_request(&endpoint.port, &purpose, line)) {
		text_print(
			channel, TUNNEL_FAILED
			"it was not understood; ask the admin whether the node has the same devssh");
		return;
	}
	if (endpoint.port == TUNNEL_LAST_PORT)
		endpoint.port = *end->last_port;

	int fd = dial_port(&endpoint, &err);

	if (fd < 0) {
		text_print(channel, TUNNEL_CLOSED "%s", err.text);
		return;
	}
	fd = dial_introduce(fd, &endpoint, end->job->id, purpose, &end->job->cluster, &err);
	if (fd < 0) {
		text_print(channel, "%s%s", errno == ECONNRESET ? TUNNEL_CLOSED : TUNNEL_FAILED,
			   err.text);
		return;
	}
	*end->last_port = endpoint.port;
	text_print(channel, TUNNEL_OPEN "%u", tcp_near_port(fd));
	relay_run(channel, channel, fd);
}

/* A process for each, since a hello may wait for munged or the server. */
static int accept_channel(void *context)
{
	struct far_end *end = context;
	int pair[2];

	end->was_asked = true;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
		return -1;

	AUTO_CLOSE int ours = pair[0];
	AUTO_CLOSE int theirs = pair[1];
	const pid_t pid = worker_start(NULL, NULL, &theirs, 1);

	if (pid == 0) {
		/* The tunnel's own streams must close when its main process ends. */
		dup2(theirs, STDIN_FILENO);
		dup2(theirs, STDOUT_FILENO);
		serve_channel(end, theirs);
		_exit(EXIT_SUCCESS);
	}
	return pid < 0 ? -1 : fd_take(&ours);
}

static void carry(struct far_end *end, int signals)
{
	struct mux mux = { .input = STDIN_FILENO,
			   .output = STDOUT_FILENO,
			   .accept = accept_channel,
			   .context = end };
	int64_t until = clock_now() + ABANDONED_MS;

	while (clock_now() < until) {
		const bool was_used = mux.count > 0;
		const enum mux_event event = mux_turn(&mux, signals, was_used ? NEVER : until);

		if (event == MUX_ENDED || (event == MUX_CALLED && children_read_signals(signals)))
			break;
		children_reap(NULL, NULL);
		/* A port that is closed even from here is not behind a firewall, so no tunnel
		 * helps. */
		if (end->was_asked && mux.count == 0 && *end->last_port == 0)
			break;
		if (was_used || mux.count > 0)
			until = clock_now() + ABANDONED_MS;
	}
	mux_free(&mux);
}

int tunnel_serve(const struct verb_call *call, struct error *err)
{
	AUTO_CLOSE int signals = children_adopt();
	struct far_end end = { .job = &call->job,
			       .last_port = memory_share(sizeof(*end.last_port)) };

	if (signals < 0)
		return error_set(err, "cannot prepare a tunnel: %s", strerror(errno));
	fd_raise_limit();
	text_print(STDOUT_FILENO, TUNNEL_READY);
	fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);
	fcntl(STDOUT_FILENO, F_SETFL, O_NONBLOCK);
	carry(&end, signals);
	children_end(signals, 0);
	return 0;
}
