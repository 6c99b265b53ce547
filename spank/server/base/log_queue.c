#include "log_queue.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/util/error.h"
#include "common/util/fd.h"
#include "spank/job/process/children.h"

int outlet_open(struct outlet *outlet)
{
	return socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, outlet->queue);
}

void outlet_add(const struct outlet *outlet, const char *line)
{
	send(outlet->queue[1], line, strlen(line), MSG_NOSIGNAL);
}

static void drain(const struct outlet *outlet)
{
	char line[2048];

	for (ssize_t got; (got = recv(outlet->queue[0], line, sizeof(line) - 1, 0)) > 0;) {
		line[got] = '\0';
		outlet->deliver(outlet->fd, line);
	}
}

int outlet_attend(struct outlet *outlet)
{
	const int kept[] = { outlet->queue[0], outlet->fd };

	if (children_runs(&outlet->writer))
		return -1;
	if (fd_wait(outlet->queue[0], POLLIN, 0) < 0)
		return outlet->queue[0];
	outlet->writer = children_fork(NULL, "devssh-log", kept, COUNT_OF(kept));
	if (outlet->writer == 0) {
		drain(outlet);
		_exit(EXIT_SUCCESS);
	}
	return -1;
}
