#include "task_hold.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/proto/hold.h"
#include "common/util/child.h"
#include "common/util/fd.h"
#include "common/util/list.h"
#include "common/util/text.h"

static _Noreturn void become_holder(pid_t child, int hold_socket, int exec_watch, int pmix,
				    char *pmix_port)
{
	const int fds[] = { fcntl(hold_socket, F_DUPFD, HOLD_FD_COUNT),
			    fcntl(exec_watch, F_DUPFD, HOLD_FD_COUNT),
			    fcntl(pmix, F_DUPFD, HOLD_FD_COUNT) };
	char pid[16];

	snprintf(pid, sizeof(pid), "%d", child);
	dup2(fds[0], HOLD_SOCKET_FD);
	dup2(fds[1], HOLD_EXEC_WATCH_FD);
	dup2(fds[2], HOLD_PMIX_FD);
	fd_close_from(pmix_port ? HOLD_FD_COUNT : HOLD_PMIX_FD);
	execve(HOLD_PROGRAM, (char *const[]){ HOLD_PROGRAM, pid, pmix_port, NULL },
	       (char *const[]){ NULL });
	text_print(STDERR_FILENO,
		   "devssh: cannot run " HOLD_PROGRAM ": %s; ask the admin to install devssh again",
		   strerror(errno));
	_exit(1);
}

/* Try devssh-hold before the fork. After it, a holder that cannot run would end the task. */
static bool holder_runs(spank_t spank, int pmix, struct list *said)
{
	char **variables = NULL;
	uint32_t task = 0;

	spank_get_item(spank, S_JOB_ENV, &variables);
	spank_get_item(spank, S_TASK_GLOBAL_ID, &task);

	AUTO_CLOSE int input = list_write(variables);
	AUTO_CLOSE int output = fd_from_bytes("", 0);
	const struct child trial = { .argv = (char *const[]){ HOLD_PROGRAM, HOLD_TRIAL, NULL },
				     .environment = (char *const[]){ NULL },
				     .fds = { input, output, task == 0 ? STDERR_FILENO : -1, pmix },
				     .fd_count = HOLD_TRIAL_PMIX_FD + 1 };
	const pid_t pid = child_start(&trial, &(struct error){ 0 });

	return pid > 0 && child_wait(pid) == 0 && list_read(said, output) == 0;
}

int task_hold_failed(spank_t spank, struct error *err)
{
	AUTO_CLOSE int pmix = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	AUTO_LIST struct list said = { 0 };
	int ends[2];
	int exec_pipe[2];
	char pid[16];
	sigset_t all;
	sigset_t before;

	if (!holder_runs(spank, pmix, &said))
		return error_set(err, HOLD_PROGRAM
				 " is missing or damaged; ask the admin to install devssh again");
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return error_set(err, "cannot make a socket: %s", strerror(errno));

	AUTO_CLOSE int holders = ends[0];
	AUTO_CLOSE int servers = ends[1];

	if (pipe2(exec_pipe, O_CLOEXEC) < 0)
		return error_set(err, "cannot make a pipe: %s", strerror(errno));

	AUTO_CLOSE int exec_watch = exec_pipe[0];

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);

	const pid_t child = fork();

	if (child > 0)
		become_holder(child, holders, exec_watch, pmix,
			      said.count > 0 ? said.items[0] : NULL);
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (child < 0)
		return error_set(err, "cannot fork: %s", strerror(errno));
	/* Slurm's SIGKILL may be for its task alone. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* The kernel stops us when exec closes the writing end. ptrace would undo a setuid bit. */
	fcntl(exec_watch, F_SETOWN, getpid());
	fcntl(exec_watch, F_SETSIG, SIGSTOP);
	fcntl(exec_watch, F_SETFL, O_ASYNC);
	snprintf(pid, sizeof(pid), "%d", getpid());
	spank_setenv(spank, "SLURM_TASK_PID", pid, 1);
	for (size_t i = 1; i < said.count; i++) {
		char *value = said.items[i];
		const char *name = strsep(&value, "=");

		spank_setenv(spank, name, value ? value : "", 1);
	}
	return fd_take(&servers);
}
