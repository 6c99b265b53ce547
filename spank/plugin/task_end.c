#include "task_end.h"

#include <poll.h>
#include <sys/socket.h>

#include "common/util/clock.h"
#include "common/util/fd.h"

#define LEAVING_MS 1000
#define GONE_MS 2 /* from devsshd's closing the socket until it has left the step's cgroup */

static int ends[2] = { -1, -1 };

void task_end_prepare(void)
{
	socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends);
}

int task_end_socket(void)
{
	return ends[1];
}

void task_end_report(int wait_status)
{
	if (ends[1] < 0)
		return;
	fd_close(&ends[1]);
	send(ends[0], &wait_status, sizeof(wait_status), MSG_NOSIGNAL);
	fd_wait(ends[0], POLLRDHUP, clock_now() + LEAVING_MS);
	clock_sleep(GONE_MS);
}
