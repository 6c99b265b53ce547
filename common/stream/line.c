#include "line.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "common/util/fd.h"

int line_read(int fd, char *line, size_t size, int64_t deadline)
{
	for (size_t used = 0; used < size;) {
		if (fd_wait(fd, POLLIN, deadline) < 0)
			return -1;

		const ssize_t got = read(fd, line + used, 1);

		if (got == 0)
			errno = ECONNRESET;
		if (got <= 0 && errno != EINTR && errno != EAGAIN)
			return -1;
		if (got > 0 && line[used++] == '\n') {
			line[used - 1] = '\0';
			return 0;
		}
	}
	errno = EMSGSIZE;
	return -1;
}
