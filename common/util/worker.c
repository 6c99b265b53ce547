#include "worker.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "child.h"
#include "fd.h"

pid_t worker_fork(struct worker *worker)
{
	int ends[2];

	*worker = (struct worker){ -1, -1 };
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return -1;

	AUTO_CLOSE int parents = ends[0];
	AUTO_CLOSE int childs = ends[1];

	worker->pid = fork();
	if (worker->pid >= 0)
		worker->channel = fd_take(worker->pid ? &parents : &childs);
	return worker->pid;
}

bool worker_finish(struct worker *worker, void *answer, size_t size, int64_t deadline)
{
	AUTO_CLOSE int channel = fd_take(&worker->channel);

	if (channel < 0)
		return false;
	if (fd_wait(channel, POLLIN, deadline) == 0)
		return recv(channel, answer, size, 0) == (ssize_t)size;
	/* Its end is open, so it has not been reaped, and the pid is still its own. */
	kill(worker->pid, SIGKILL);
	return false;
}

bool worker_run(void (*work)(void *data), void *data, size_t size, int64_t deadline)
{
	struct worker worker;

	if (worker_fork(&worker) == 0) {
		dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
		work(data);
		_exit(send(worker.channel, data, size, MSG_NOSIGNAL) < 0);
	}

	const bool answered = worker_finish(&worker, data, size, deadline);

	if (worker.pid > 0)
		child_wait(worker.pid);
	return answered;
}
