#include "helper/connect/tunnel_end.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/auth/dial.h"
#include "common/stream/line.h"
#include "common/stream/mux.h"
#include "common/stream/relay.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/text.h"
#include "helper/base/program.h"
#include "helper/base/status.h"

#define LOOPBACK "127.0.0.1"

struct shared_end {
	const struct cluster *cluster;
	_Atomic uint16_t *last_port; /* shared with the channels' processes; 0 until one gets in */
	bool was_asked;
};

bool tunnel_end_parse(struct tunnel *tunnel, const char *text)
{
	uint32_t port = 0;
	const char *rest = text_scan_number(text, &tunnel->job);

	rest = rest && *rest == ',' ? text_scan_number(rest + 1, &port) : NULL;
	tunnel->port = (uint16_t)port;
	return rest && *rest == ',' && port <= UINT16_MAX &&
	       purpose_parse(&tunnel->purpose, rest + 1);
}

static void leave(int signal_number)
{
	(void)signal_number;
	_exit(STATUS_OK);
}

/* Slurm sends every step what is meant for the job's program, and records a step that dies of it. */
static void ignore_job_signals(void)
{
	for (int number = 1; number < NSIG; number++)
		if (number != SIGCHLD)
			signal(number, number == SIGTERM ? leave : SIG_IGN);
}

int tunnel_end_serve_one(const struct tunnel *tunnel, const struct cluster *cluster,
			 struct error *err)
{
	const struct endpoint endpoint = { LOOPBACK, tunnel->port };

	ignore_job_signals();

	const int fd = dial_server(&endpoint, tunnel->job, tunnel->purpose, cluster, err);

	if (fd < 0)
		return -1;
	text_print(STDOUT_FILENO, TUNNEL_OPEN);
	relay_run(STDIN_FILENO, STDOUT_FILENO, fd);
	return 0;
}

static void serve_channel(const struct shared_end *end, int channel)
{
	struct tunnel tunnel;
	struct error err;
	char line[128];

	if (line_read(channel, line, sizeof(line), NEVER) < 0)
		return;
	if (!tunnel_end_parse(&tunnel, line)) {
		text_print(
			channel, TUNNEL_FAILED
			"it was not understood; ask the admin whether the node has the same devssh");
		return;
	}

	const struct endpoint endpoint = { LOOPBACK, tunnel.port == TUNNEL_LAST_PORT ?
							     *end->last_port :
							     tunnel.port };
	int fd = dial_port(&endpoint, &err);

	if (fd < 0) {
		text_print(channel, TUNNEL_CLOSED "%s", err.text);
		return;
	}
	fd = dial_introduce(fd, &endpoint, tunnel.job, tunnel.purpose, end->cluster, &err);
	if (fd < 0) {
		text_print(channel, "%s%s", errno == ECONNRESET ? TUNNEL_CLOSED : TUNNEL_FAILED,
			   err.text);
		return;
	}
	*end->last_port = endpoint.port;
	text_print(channel, TUNNEL_OPEN);
	relay_run(channel, channel, fd);
}

/* A process for each, since a hello may wait for munged or the server. */
static int accept_channel(void *context)
{
	struct shared_end *end = context;
	int pair[2];

	end->was_asked = true;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
		return -1;

	AUTO_CLOSE int ours = pair[0];
	AUTO_CLOSE int theirs = pair[1];
	const pid_t pid = fork();

	if (pid == 0) {
		signal(SIGCHLD, SIG_DFL);
		dup2(theirs, STDIN_FILENO);
		dup2(theirs, STDOUT_FILENO);
		fd_close_from(STDERR_FILENO + 1);
		serve_channel(end, STDIN_FILENO);
		_exit(STATUS_OK);
	}
	return pid < 0 ? -1 : fd_take(&ours);
}

int tunnel_end_serve_many(const struct cluster *cluster, struct error *err)
{
	struct shared_end end = { .cluster = cluster };
	struct mux mux = { .input = STDIN_FILENO,
			   .output = STDOUT_FILENO,
			   .accept = accept_channel,
			   .context = &end };

	end.last_port = mmap(NULL, sizeof(*end.last_port), PROT_READ | PROT_WRITE,
			     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (end.last_port == MAP_FAILED)
		return error_set(err, "cannot share memory: %s", strerror(errno));
	ignore_job_signals();
	/* The kernel then reaps the channels' processes. */
	signal(SIGCHLD, SIG_IGN);
	mux_raise_file_limit();
	text_print(STDOUT_FILENO, TUNNEL_READY);
	fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);
	fcntl(STDOUT_FILENO, F_SETFL, O_NONBLOCK);

	/* If nobody got in, no firewall was to blame, and later connections should not come this
	 * way. */
	while (!end.was_asked || mux.count > 0 || *end.last_port != 0)
		if (mux_turn(&mux, -1, NEVER) == MUX_ENDED)
			break;
	mux_free(&mux);
	return 0;
}
