#include "pass_fd.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/util/local.h"

int pass_fd_check(struct error *err)
{
	int domain = AF_UNSPEC;
	socklen_t length = sizeof(domain);

	if (getsockopt(STDOUT_FILENO, SOL_SOCKET, SO_DOMAIN, &domain, &length) == 0 &&
	    domain == AF_UNIX)
		return 0;
	return error_set(
		err,
		"--pass-fd needs a Unix socket as its stdout; use it in the ProxyCommand of an ssh on this host, with ProxyUseFdpass yes");
}

int pass_fd_send(int fd, struct error *err)
{
	/* ssh reads one byte of any value, with the descriptor, and closes the socket. */
	if (local_send(STDOUT_FILENO, "", 0, &fd, 1) < 0)
		return error_set(err, "cannot hand the connection to ssh: %s; try again",
				 strerror(errno));
	return 0;
}
