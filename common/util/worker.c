#include "worker.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "child.h"
#include "fd.h"
#include "local.h"

static bool is_among(int fd, const int *fds, size_t count)
{
	while (count > 0)
		if (fds[--count] == fd)
			return true;
	return false;
}

static void close_others(int channel, const int *kept, size_t count)
{
	int last = channel > STDERR_FILENO ? channel : STDERR_FILENO;

	for (size_t i = 0; i < count; i++)
		last = kept[i] > last ? kept[i] : last;
	for (int fd = STDERR_FILENO + 1; fd < last; fd++)
		if (fd != channel && !is_among(fd, kept, count))
			close(fd);
	fd_close_from(last + 1);
}

pid_t worker_start(struct worker *worker, const char *name, const int *kept, size_t count)
{
	int ends[2] = { -1, -1 };
	const bool may_fork =
		!worker || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0;
	const pid_t pid = may_fork ? fork() : -1;
	const int channel = pid < 0 ? -1 : fd_take(&ends[pid == 0]);

	fd_close(&ends[0]);
	fd_close(&ends[1]);
	if (worker)
		*worker = (struct worker){ pid, channel };
	if (pid == 0 && name)
		prctl(PR_SET_NAME, name);
	if (pid == 0 && count != WORKER_KEEPS_ALL)
		close_others(channel, kept, count);
	return pid;
}

void worker_answer(const struct worker *worker, const void *answer, size_t size)
{
	_exit(local_send(worker->channel, answer, size, NULL, 0) < 0);
}

bool worker_finish(struct worker *worker, void *answer, size_t size, int64_t deadline)
{
	if (worker->channel < 0)
		return false;

	const bool answered = local_await(worker->channel, answer, size, NULL, 0, deadline) == 0;

	if (!answered && errno == ETIMEDOUT)
		worker_stop(worker);
	fd_close(&worker->channel);
	return answered;
}

bool worker_runs(struct worker *worker)
{
	siginfo_t info = { 0 };

	/* Forget a pid that has ended, before another child can be given it. */
	if (worker->pid <= 0 ||
	    waitid(P_PID, (id_t)worker->pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid)
		worker->pid = 0;
	return worker->pid != 0;
}

void worker_stop(struct worker *worker)
{
	if (worker_runs(worker))
		kill(worker->pid, SIGKILL);
	fd_close(&worker->channel);
}

bool worker_run(void (*work)(void *data), void *data, size_t size, int64_t deadline)
{
	struct worker worker;
	const pid_t pid = worker_start(&worker, NULL, NULL, WORKER_KEEPS_ALL);

	if (pid == 0) {
		dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
		work(data);
		worker_answer(&worker, data, size);
	}

	const bool answered = worker_finish(&worker, data, size, deadline);

	if (pid > 0)
		child_wait(pid);
	return answered;
}
