#include "log_queue.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/util/error.h"
#include "common/util/fd.h"

int log_queue_open(struct log_queue *log_queue)
{
	return socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0,
			  log_queue->queue);
}

void log_queue_add(const struct log_queue *log_queue, const char *line)
{
	send(log_queue->queue[1], line, strlen(line), MSG_NOSIGNAL);
}

static void drain(const struct log_queue *log_queue)
{
	char line[2048];

	for (ssize_t got; (got = recv(log_queue->queue[0], line, sizeof(line) - 1, 0)) > 0;) {
		line[got] = '\0';
		log_queue->deliver(log_queue->fd, line);
	}
}

int log_queue_attend(struct log_queue *log_queue)
{
	const int kept[] = { log_queue->queue[0], log_queue->fd };

	if (worker_runs(&log_queue->writer))
		return -1;
	if (fd_wait(log_queue->queue[0], POLLIN, 0) < 0)
		return log_queue->queue[0];
	log_queue->writer.pid = worker_start(NULL, "devssh-log", kept, COUNT_OF(kept));
	if (log_queue->writer.pid == 0) {
		drain(log_queue);
		_exit(EXIT_SUCCESS);
	}
	return -1;
}
