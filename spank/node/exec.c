#include "spank/node/exec.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "spank/ipc/node.h"
#include "spank/node/beside.h"
#include "spank/node/report.h"
#include "spank/server/base/children.h"
#include "spank/server/container/ranks.h"

#define STREAMS 2
#define CHUNK (64 << 10) /* all that a pipe holds */

enum { WATCH_SIGNALS, WATCH_LOGIN_NODE, WATCH_STREAMS };

struct commands {
	const struct server *server;
	struct command {
		uint32_t rank;
		pid_t pid; /* 0 once it has ended */
	} * items;
	size_t count, running;
	struct pollfd *watched; /* WATCH_STREAMS, then STREAMS for each */
};

static struct pollfd *stream_of(const struct commands *all, size_t index, size_t stream)
{
	return &all->watched[WATCH_STREAMS + index * STREAMS + stream];
}

static void start(struct commands *all, const struct ranked_process *rank, char *const *command)
{
	int pipes[STREAMS][2] = { { -1, -1 }, { -1, -1 } };
	const pid_t pid =
		pipe2(pipes[0], O_CLOEXEC) < 0 || pipe2(pipes[1], O_CLOEXEC) < 0 ?
			-1 :
			beside_start(all->server, rank, command, pipes[0][1], pipes[1][1]);

	if (pid < 0)
		report_text(
			all->server, NODE_TROUBLE, RANK_NONE,
			"cannot start a process for rank %u: %s; see the job's ulimit -u and -n",
			rank->rank, strerror(errno));
	for (size_t stream = 0; stream < STREAMS; stream++) {
		fd_close(&pipes[stream][1]);
		fcntl(pipes[stream][0], F_SETFL, O_NONBLOCK);
		*stream_of(all, all->count, stream) =
			(struct pollfd){ pipes[stream][0], POLLIN, 0 };
	}
	all->items[all->count++] = (struct command){ rank->rank, pid < 0 ? 0 : pid };
	all->running += pid > 0;
}

static void pass_output_on(const struct commands *all, size_t index, size_t stream)
{
	static const enum node_line kinds[STREAMS][2] = { { NODE_STDOUT_PART, NODE_STDOUT },
							  { NODE_STDERR_PART, NODE_STDERR } };
	static char bytes[CHUNK];
	int *fd = &stream_of(all, index, stream)->fd;
	const ssize_t got = read(*fd, bytes, sizeof(bytes));

	if (got == 0)
		fd_close(fd);
	for (ssize_t done = 0; done < got;) {
		const size_t most = (size_t)clock_earlier(got - done, NODE_TEXT_MAX);
		const char *newline = memchr(bytes + done, '\n', most);
		const size_t length = newline ? (size_t)(newline - (bytes + done)) : most;

		report_bytes(all->server, kinds[stream][newline != NULL], all->items[index].rank,
			     bytes + done, length);
		done += (ssize_t)length + (newline != NULL);
	}
}

/* What it left in the background may hold its pipes for ever, so their end is not waited for. */
static void finish(struct commands *all, size_t index, int wait_status)
{
	for (size_t stream = 0; stream < STREAMS; stream++) {
		pass_output_on(all, index, stream);
		fd_close(&stream_of(all, index, stream)->fd);
	}
	report_text(all->server, NODE_STATUS, all->items[index].rank, "%d",
		    child_exit_status(wait_status));
	all->items[index].pid = 0;
	all->running--;
}

static void reap(struct commands *all)
{
	int status;

	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
		for (size_t i = 0; i < all->count; i++)
			if (all->items[i].pid == pid)
				finish(all, i, status);
}

/* False once the login node has gone. */
static bool hear_login_node(const struct commands *all)
{
	if (read(STDIN_FILENO, &(char){ 0 }, 1) != 1)
		return false;
	for (size_t i = 0; i < all->count; i++)
		if (all->items[i].pid)
			kill(-all->items[i].pid, SIGINT);
	return true;
}

static void attend(struct commands *all)
{
	const struct pollfd *watched = all->watched;
	int64_t alive_due = clock_now() + NODE_ALIVE_MS;

	while (all->running > 0 && poll(all->watched, WATCH_STREAMS + all->count * STREAMS,
					clock_timeout(alive_due)) >= 0) {
		for (size_t i = 0; i < all->count * STREAMS; i++)
			if (watched[WATCH_STREAMS + i].revents)
				pass_output_on(all, i / STREAMS, i % STREAMS);
		if (children_read_signals(watched[WATCH_SIGNALS].fd) ||
		    (watched[WATCH_LOGIN_NODE].revents && !hear_login_node(all)))
			return;
		reap(all);
		if (clock_now() >= alive_due) {
			report_bytes(all->server, NODE_ALIVE, RANK_NONE, "", 0);
			alive_due = clock_now() + NODE_ALIVE_MS;
		}
	}
}

int exec_on_ranks(struct server *server, uint32_t step, char *const *command, struct error *err)
{
	if (!*command)
		return error_set(err, "there is no command to run; use devssh exec --all");

	AUTO_RANKS struct ranks ranks = ranks_list(server, step);
	AUTO_FREE struct command *items = memory_resize(NULL, ranks.count + 1, sizeof(*items));
	AUTO_FREE struct pollfd *watched =
		memory_resize(NULL, WATCH_STREAMS + ranks.count * STREAMS, sizeof(*watched));
	AUTO_CLOSE int signals = children_adopt();
	struct commands all = { .server = server, .items = items, .watched = watched };

	watched[WATCH_SIGNALS] = (struct pollfd){ signals, POLLIN, 0 };
	watched[WATCH_LOGIN_NODE] = (struct pollfd){ STDIN_FILENO, POLLIN, 0 };
	report_unknown_tasks(server, &ranks);
	for (size_t i = 0; i < ranks.count; i++)
		if (ranks.items[i].rank != RANK_NONE)
			start(&all, &ranks.items[i], command);
	attend(&all);
	children_end(signals, 0);
	for (size_t i = 0; i < all.count; i++)
		if (all.items[i].pid)
			finish(&all, i, SIGKILL);
	report_bytes(server, NODE_DONE, RANK_NONE, "", 0);
	return 0;
}
