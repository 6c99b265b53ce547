/* devsshd: one for each job, on the host, as the job's owner. docs/architecture.md draws it. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/tcp.h"
#include "common/util/text.h"
#include "spank/ipc/launch.h"
#include "spank/server/arguments.h"
#include "spank/server/lifecycle/other_servers.h"
#include "spank/server/lifecycle/publish.h"
#include "spank/server/lifecycle/task.h"
#include "spank/server/loop.h"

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

/* Signals that are meant for the job's program reach us too at some sites. */
static void ignore_job_signals(void)
{
	static const int others[] = { SIGHUP,  SIGINT,	SIGQUIT, SIGUSR1, SIGUSR2, SIGPIPE,
				      SIGTSTP, SIGTTOU, SIGTTIN, SIGXCPU, SIGXFSZ };

	for (size_t i = 0; i < COUNT_OF(others); i++)
		signal(others[i], SIG_IGN);
}

static void raise_file_limit(void)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

static bool refer_to_other_server(struct server *server)
{
	server->port = other_servers_find(server, &server->step);
	if (server->port)
		publish_to_stdout(server);
	return server->port;
}

static int run(struct server *server, struct error *err)
{
	const int exec_watch = adopt(LAUNCH_EXEC_WATCH);
	const int job_environment = adopt(LAUNCH_ENVIRONMENT);
	const int hold_socket = adopt(LAUNCH_HOLD);

	if (getuid() == 0)
		return error_set(err, "root's jobs get no server; submit as an ordinary user");
	if (owner_look_up(&server->owner, err) < 0 ||
	    task_follow(&server->task, getppid(), server->holder, exec_watch, job_environment,
			err) < 0)
		return -1;

	if (server->attach && refer_to_other_server(server))
		return 0;

	const int listener = tcp_listen(server->settings.ports, &server->port, err);

	if (listener < 0)
		return -1;
	server->library = open(ENTER_LIBRARY, O_RDONLY | O_CLOEXEC);
	ignore_job_signals();
	raise_file_limit();

	/* The task goes on once its child has ended; a child of its own would upset its wait(). */
	const pid_t daemon = fork();

	if (daemon < 0)
		return error_set(err, "cannot fork: %s", strerror(errno));
	if (daemon > 0)
		_exit(EXIT_SUCCESS);
	return loop_run(server, listener, hold_socket, err);
}

int main(int argc, char **argv)
{
	static struct server server;
	struct error err;

	fd_close_from(LAUNCH_FD_COUNT);
	if (arguments_parse(&server, argc, argv, &err) < 0) {
		text_print(STDERR_FILENO, "devssh: %s", err.text);
		return EXIT_FAILURE;
	}
	server.job_stdout = adopt(LAUNCH_STDOUT);
	server.job_stderr = adopt(LAUNCH_STDERR);
	if (run(&server, &err) < 0) {
		text_print(server.job_stderr, LAUNCH_FAILURE, err.text);
		return EXIT_FAILURE;
	}
	return EXIT_SUCCESS;
}
