#include "pass_fd.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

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
	union {
		struct cmsghdr header;
		char space[CMSG_SPACE(sizeof(int))];
	} control = { .space = { 0 } };
	/* ssh takes exactly one byte with it. */
	struct iovec byte = { &(char){ 0 }, 1 };
	const struct msghdr message = { .msg_iov = &byte,
					.msg_iovlen = 1,
					.msg_control = &control,
					.msg_controllen = sizeof(control) };

	control.header.cmsg_level = SOL_SOCKET;
	control.header.cmsg_type = SCM_RIGHTS;
	control.header.cmsg_len = CMSG_LEN(sizeof(int));
	memcpy(control.space + CMSG_LEN(0), &fd, sizeof(int));
	if (TEMP_FAILURE_RETRY(sendmsg(STDOUT_FILENO, &message, MSG_NOSIGNAL)) < 0)
		return error_set(err, "cannot hand the connection to ssh: %s; try again",
				 strerror(errno));
	return 0;
}
