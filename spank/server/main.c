/* devsshd: one for each job, on the host, as the job's owner. docs/architecture.md draws it. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "arguments.h"
#include "common/proto/container_note.h"
#include "common/proto/launch.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/memory.h"
#include "common/util/tcp.h"
#include "common/util/text.h"
#include "loop.h"
#include "spank/job/container/evidence.h"
#include "spank/job/process/server_question.h"
#include "spank/server/base/log.h"
#include "spank/server/base/refusals.h"
#include "spank/server/lifecycle/publish.h"
#include "spank/server/lifecycle/task.h"

/* Moves a descriptor from the plugin out of its children's way. */
static int adopt(enum launch_fd fd)
{
	const int moved = fcntl(fd, F_DUPFD_CLOEXEC, LAUNCH_FD_COUNT);
	AUTO_CLOSE int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	if (fd <= LAUNCH_STDERR)
		dup2(null, fd);
	else
		close(fd);
	return moved;
}

/* At some sites, the signals that are meant for the job's program reach us too. */
static void block_signals(void)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
}

static bool refer_to_other_server(struct server *server)
{
	server->port = server_question_find_port(server->job.id, &server->job.step);
	if (server->port)
		publish_to_stdout(server);
	return server->port;
}

static int run(struct server *server, int job_stderr, struct error *err)
{
	int hold_socket = adopt(LAUNCH_HOLD);
	int listener = -1;

	server->job.task.exec_watch = adopt(LAUNCH_EXEC_WATCH);
	server->job.environment = adopt(LAUNCH_ENVIRONMENT);
	server->job.task.ended = adopt(LAUNCH_TASK_END);
	/* slurmstepd reports only task 0's end. For any other, the hold's socket closes. */
	if (server->job.task.number > 0)
		fd_close(&server->job.task.ended);
	if (!server->job.hold && !server->job.attach)
		fd_close(&hold_socket);
	if (getuid() == 0)
		return error_set(err, "root's jobs get no server; submit as an ordinary user");
	if (owner_look_up(&server->job.owner, err) < 0)
		return -1;
	task_follow(&server->job.task, getppid(), server->holder);
	if (server->job.attach && refer_to_other_server(server))
		return 0;

	if (server->job.task.number == 0) {
		listener = tcp_listen(server->job.settings.ports, &server->port, err);
		if (listener < 0)
			return -1;
	}
	server->job.library = open(ENTER_LIBRARY, O_RDONLY | O_CLOEXEC);
	server->job.last_program = fd_from_bytes("", 0);
	server->job.last_ranks = fd_from_bytes("", 0);
	server->session_steps = fd_from_bytes("", 0);
	if (pipe2(server->lifeline, O_CLOEXEC) < 0)
		return error_set(err, "cannot make a pipe: %s", strerror(errno));

	AUTO_FREE char *notes = memory_format(CONTAINER_NOTE_NAME, getuid(), server->job.id);

	/* It fails if another server of the job listens already. */
	server->container_notes = local_listen(notes, SOCK_STREAM);
	evidence_open(&server->job);
	server->refusals = refusals_open();
	server->ending = memory_share(sizeof(*server->ending));
	fd_raise_limit();

	/* The plugin waits for this process. The daemon must not be the task's child, or it would
	 * upset the task's wait(). */
	const pid_t daemon = fork();

	if (daemon < 0)
		return error_set(err, "cannot fork: %s", strerror(errno));
	if (daemon > 0)
		_exit(EXIT_SUCCESS);
	return log_open(job_stderr, err) < 0 ? -1 : loop_run(server, listener, hold_socket, err);
}

int main(int argc, char **argv)
{
	static struct server server;
	struct error err;

	block_signals();
	fd_close_from(LAUNCH_FD_COUNT);
	if (arguments_parse(&server, argc, argv, &err) < 0) {
		text_print(STDERR_FILENO, "devssh: %s", err.text);
		return EXIT_FAILURE;
	}
	server.job_stdout = adopt(LAUNCH_STDOUT);

	const int job_stderr = adopt(LAUNCH_STDERR);
	const int result = run(&server, job_stderr, &err);

	if (result < 0 && server.job.task.number == 0)
		text_print(job_stderr, LAUNCH_FAILURE, err.text);
	/* Under contain_spank, slurmstepd keeps a copy of our end, so closing would not show. */
	shutdown(server.job.task.ended, SHUT_RDWR);
	return result < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
