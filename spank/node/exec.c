#include "exec.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/proto/node.h"
#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/worker.h"
#include "report.h"
#include "spank/job/process/children.h"
#include "spank/session/oom.h"

#define STREAMS 2
#define CHUNK (64 << 10)
/*
 * How much is sent before the login node must ask for more. It fits in the sockets on the way, so a
 * reader that stalls holds up only the commands, and never slurmstepd, for which the job's end
 * waits.
 */
#define WINDOW (64 << 10)
#define LINE_HEAD 64 /* about what a line takes besides its text */

enum { WATCH_SIGNALS, WATCH_LOGIN_NODE, WATCH_STREAMS };

struct commands {
	const struct exec_plan *plan;
	const struct ranks *ranks;
	struct command {
		uint32_t rank;
		pid_t pid;	  /* 0 once its status has been reported */
		uint32_t written; /* bytes */
		int wait_status;
		int64_t output_due; /* by own_time(); NEVER while it runs */
	} * items;
	size_t count, running;
	struct pollfd *watched; /* WATCH_STREAMS, then STREAMS for each */
	size_t sent;		/* since the last NODE_GO_ON */
	bool has_asked;		/* likewise */
	uint32_t go_ons;
	int64_t held_up;   /* how long we have waited for the login node in all */
	bool is_abandoned; /* by the login node */
};

/* A clock that stands still while a slow reader holds the commands up. */
static int64_t own_time(const struct commands *all)
{
	return clock_now() - all->held_up;
}

static struct pollfd *stream_of(const struct commands *all, size_t index, size_t stream)
{
	return &all->watched[WATCH_STREAMS + index * STREAMS + stream];
}

static pid_t fork_command(const struct commands *all, const struct ranked_process *rank, int output,
			  int errors)
{
	const struct verb_call *call = all->plan->call;
	AUTO_CLOSE int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
	const int kept[] = { input, output, errors, call->job.environment };
	const pid_t pid = worker_start(NULL, "devssh-exec", kept, COUNT_OF(kept));

	/* On both sides, so that the group is there for whichever comes first. */
	if (pid >= 0)
		setpgid(pid, pid);
	if (pid != 0)
		return pid;
	oom_go_first();
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(kept[fd], fd);
	_exit(all->plan->run(call, all->ranks, rank));
}

static void start(struct commands *all, const struct ranked_process *rank)
{
	int pipes[STREAMS][2] = { { -1, -1 }, { -1, -1 } };
	const pid_t pid = pipe2(pipes[0], O_CLOEXEC) < 0 || pipe2(pipes[1], O_CLOEXEC) < 0 ?
				  -1 :
				  fork_command(all, rank, pipes[0][1], pipes[1][1]);

	if (pid < 0)
		report_text(
			NODE_TROUBLE, RANK_NONE,
			"cannot start a process for rank %u: %s; see the job's ulimit -u and -n",
			rank->rank, strerror(errno));
	else
		report_text(NODE_STARTED, rank->rank, "%zu ", all->count);
	for (size_t stream = 0; stream < STREAMS; stream++) {
		fd_close(&pipes[stream][1]);
		fcntl(pipes[stream][0], F_SETFL, O_NONBLOCK);
		*stream_of(all, all->count, stream) =
			(struct pollfd){ pipes[stream][0], POLLIN, 0 };
	}
	all->items[all->count++] = (struct command){ .rank = rank->rank,
						     .pid = pid < 0 ? 0 : pid,
						     .wait_status = SIGKILL,
						     .output_due = NEVER };
	all->running += pid > 0;
}

static void interrupt(const struct commands *all)
{
	for (size_t i = 0; i < all->count; i++)
		if (all->items[i].pid)
			kill(-all->items[i].pid, SIGINT);
}

/* Waits for one order, and obeys it. */
static void hear_login_node(struct commands *all)
{
	char order;

	if (fd_wait(STDIN_FILENO, POLLIN, NEVER) < 0 || read(STDIN_FILENO, &order, 1) != 1) {
		all->is_abandoned = true;
	} else if (order == NODE_INTERRUPT) {
		interrupt(all);
	} else if (order == NODE_GO_ON) {
		all->sent = 0;
		all->has_asked = false;
		all->go_ons++;
	}
}

/* Asks for more halfway, so that a quick reader never waits. False if no more will be taken. */
static bool make_room(struct commands *all)
{
	if (all->sent >= WINDOW / 2 && !all->has_asked) {
		report_text(NODE_ASKING, RANK_NONE, "%u", all->go_ons);
		all->has_asked = true;
	}
	while (all->sent >= WINDOW && !all->is_abandoned) {
		const int64_t before = clock_now();

		hear_login_node(all);
		all->held_up += clock_now() - before;
	}
	return all->sent < WINDOW;
}

/* Returns how many bytes it took from the pipe. */
static size_t pass_output_on(struct commands *all, size_t index, size_t stream)
{
	static const enum node_line kinds[STREAMS][2] = { { NODE_STDOUT_PART, NODE_STDOUT },
							  { NODE_STDERR_PART, NODE_STDERR } };
	static char bytes[CHUNK];
	char text[NODE_TEXT_MAX];
	const size_t start = (size_t)snprintf(text, sizeof(text), "%zu ", index);
	int *fd = &stream_of(all, index, stream)->fd;
	const ssize_t got = read(*fd, bytes, sizeof(bytes));

	if (got == 0)
		fd_close(fd);
	if (got <= 0)
		return 0;
	all->items[index].written += (uint32_t)got;
	for (ssize_t done = 0; done < got && make_room(all);) {
		const size_t most =
			(size_t)clock_earlier(got - done, (int64_t)(sizeof(text) - start));
		const char *newline = memchr(bytes + done, '\n', most);
		const size_t length = newline ? (size_t)(newline - (bytes + done)) : most;

		memcpy(text + start, bytes + done, length);
		report_bytes(kinds[stream][newline != NULL], all->items[index].rank, text,
			     start + length);
		all->sent += LINE_HEAD + length;
		done += (ssize_t)length + (newline != NULL);
	}
	return (size_t)got;
}

/*
 * What a command left in the background may write for ever, so this takes what the pipe holds now.
 * Returns false if more could have come.
 */
static bool drain(struct commands *all, size_t index, size_t stream)
{
	int *fd = &stream_of(all, index, stream)->fd;
	const bool is_last = *fd < 0 || poll(&(struct pollfd){ *fd, 0, 0 }, 1, 0) > 0;
	int left = 0;

	ioctl(*fd, FIONREAD, &left);
	for (size_t got; left > 0 && (got = pass_output_on(all, index, stream)) > 0;)
		left -= (int)got;
	fd_close(fd);
	return is_last;
}

static void finish(struct commands *all, size_t index)
{
	struct command *command = &all->items[index];
	const int status = child_exit_status(command->wait_status);
	bool is_whole = true;

	for (size_t stream = 0; stream < STREAMS; stream++)
		is_whole &= drain(all, index, stream);
	if (is_whole) {
		report_text(NODE_STATUS, command->rank, "%zu %d %u", index, status,
			    command->written);
	} else {
		report_text(NODE_STATUS, command->rank, "%zu %d", index, status);
		report_text(
			NODE_TROUBLE, RANK_NONE,
			"the command of rank %u left a process that kept its output open; wait for that process, or redirect its output",
			command->rank);
	}
	command->pid = 0;
	all->running--;
}

static void reap(struct commands *all)
{
	int status;

	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
		for (size_t i = 0; i < all->count; i++) {
			if (all->items[i].pid != pid)
				continue;
			all->items[i].wait_status = status;
			/* A filter such as `exec > >(tee log)` outlasts its command. */
			all->items[i].output_due = own_time(all) + LAST_OUTPUT_MS;
		}
	}
}

/* Finishes each exited command whose output has ended or is overdue. Returns when one is due. */
static int64_t finish_exited(struct commands *all)
{
	int64_t next = NEVER;

	for (size_t i = 0; i < all->count; i++) {
		const int64_t due = all->items[i].output_due;

		if (!all->items[i].pid || due == NEVER)
			continue;
		if ((stream_of(all, i, 0)->fd < 0 && stream_of(all, i, 1)->fd < 0) ||
		    own_time(all) >= due)
			finish(all, i);
		else
			next = clock_earlier(next, due + all->held_up);
	}
	return next;
}

/* It looks at the time limit only as often as it reports that it is alive. */
static void attend(struct commands *all)
{
	const int64_t began = own_time(all);
	const struct pollfd *watched = all->watched;
	int64_t alive_due = clock_now() + NODE_ALIVE_MS;
	int64_t output_due = NEVER;

	while (all->running > 0 && poll(all->watched, WATCH_STREAMS + all->count * STREAMS,
					clock_timeout(clock_earlier(alive_due, output_due))) >= 0) {
		if (watched[WATCH_LOGIN_NODE].revents)
			hear_login_node(all);
		for (size_t i = 0; i < all->count * STREAMS; i++)
			if (watched[WATCH_STREAMS + i].revents)
				pass_output_on(all, i / STREAMS, i % STREAMS);
		if (children_read_signals(watched[WATCH_SIGNALS].fd) || all->is_abandoned ||
		    own_time(all) - began >= all->plan->time_limit)
			return;
		reap(all);
		output_due = finish_exited(all);
		if (clock_now() >= alive_due) {
			report_bytes(NODE_ALIVE, RANK_NONE, "", 0);
			alive_due = clock_now() + NODE_ALIVE_MS;
		}
	}
}

void exec_run(const struct exec_plan *plan)
{
	AUTO_RANKS struct ranks ranks = report_begin(plan->call);
	AUTO_FREE struct command *items = memory_resize(NULL, ranks.count, sizeof(*items));
	AUTO_FREE struct pollfd *watched =
		memory_resize(NULL, WATCH_STREAMS + ranks.count * STREAMS, sizeof(*watched));
	AUTO_CLOSE int signals = children_adopt();
	struct commands all = { .plan = plan, .ranks = &ranks, .items = items, .watched = watched };

	watched[WATCH_SIGNALS] = (struct pollfd){ signals, POLLIN, 0 };
	watched[WATCH_LOGIN_NODE] = (struct pollfd){ STDIN_FILENO, POLLIN, 0 };
	report_unknown_tasks(&ranks);
	for (size_t i = 0; i < ranks.count; i++) {
		const uint32_t rank = ranks.items[i].rank;

		if (rank != RANK_NONE && (plan->only_rank == RANK_NONE || rank == plan->only_rank))
			start(&all, &ranks.items[i]);
	}
	attend(&all);
	children_end(signals, 0);
	for (size_t i = 0; i < all.count; i++)
		if (all.items[i].pid)
			finish(&all, i);
	report_done(NEVER);
}
