#include "local.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "clock.h"
#include "fd.h"
#include "memory.h"

/* Raise it in a release that changes any message: a package may be upgraded under a running job. */
#define PACKET_VERSION 1

struct header {
	uint32_t version;
	uint32_t slots; /* a bit for each slot that carries a descriptor */
};

union control {
	struct cmsghdr header;
	char space[CMSG_SPACE(sizeof(int) * LOCAL_FDS_MAX)];
};

struct local_name local_random_name(void)
{
	struct local_name name;
	uint64_t number;

	if (getrandom(&number, sizeof(number), 0) < 0)
		number = (uint64_t)clock_now() << 22 | (uint64_t)getpid();
	snprintf(name.text, sizeof(name.text), "devssh-%016" PRIx64, number);
	return name;
}

static socklen_t make_address(struct sockaddr_un *address, const char *name)
{
	const size_t length = strnlen(name, sizeof(address->sun_path) - 1);

	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	memcpy(address->sun_path + 1, name, length);
	return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

static int take_if_ours(int *fd, pid_t *peer)
{
	struct ucred credentials;
	socklen_t length = sizeof(credentials);

	if (getsockopt(*fd, SOL_SOCKET, SO_PEERCRED, &credentials, &length) < 0)
		return -1;
	/* The system call, because inside sshd the C library's geteuid() is a stand-in. */
	if (credentials.uid != (uid_t)syscall(SYS_geteuid)) {
		errno = EPERM;
		return -1;
	}
	if (peer)
		*peer = credentials.pid;
	return fd_take(fd);
}

int local_listen(const char *name, int type)
{
	struct sockaddr_un address;
	const socklen_t length = make_address(&address, name);
	AUTO_CLOSE int fd = socket(AF_UNIX, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0 || bind(fd, (struct sockaddr *)&address, length) < 0 ||
	    listen(fd, SOMAXCONN) < 0)
		return -1;
	return fd_take(&fd);
}

int local_accept(int listener, pid_t *peer)
{
	AUTO_CLOSE int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);

	return fd < 0 ? -1 : take_if_ours(&fd, peer);
}

int local_connect(const char *name, int type, pid_t *peer)
{
	/* A stranger who holds the name and never accepts must not hold us too. */
	const struct timeval patience = { .tv_sec = LOCAL_PEER_MS / 1000 };
	const struct timeval forever = { 0 };
	struct sockaddr_un address;
	const socklen_t length = make_address(&address, name);
	AUTO_CLOSE int fd = socket(AF_UNIX, type | SOCK_CLOEXEC, 0);

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience)) < 0 ||
	    connect(fd, (struct sockaddr *)&address, length) < 0 ||
	    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &forever, sizeof(forever)) < 0)
		return -1;
	return take_if_ours(&fd, peer);
}

int local_send(int fd, const void *data, size_t length, const int *fds, size_t fd_count)
{
	struct header header = { .version = PACKET_VERSION };
	struct iovec parts[] = { { &header, sizeof(header) }, { (void *)data, length } };
	struct msghdr message = { .msg_iov = parts, .msg_iovlen = 2 };
	union control control = { .space = { 0 } };
	size_t bytes = 0;

	for (size_t i = 0; i < fd_count; i++) {
		if (fds[i] < 0)
			continue;
		header.slots |= 1U << i;
		memcpy(control.space + CMSG_LEN(bytes), &fds[i], sizeof(int));
		bytes += sizeof(int);
	}
	if (bytes > 0) {
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		control.header.cmsg_len = CMSG_LEN(bytes);
		message.msg_control = &control;
		message.msg_controllen = CMSG_SPACE(bytes);
	}
	return TEMP_FAILURE_RETRY(sendmsg(fd, &message, MSG_NOSIGNAL)) < 0 ? -1 : 0;
}

int local_offer(const void *data, size_t length, const int *fds, size_t fd_count)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return -1;

	AUTO_CLOSE int writer = ends[0];
	AUTO_CLOSE int reader = ends[1];

	return local_send(writer, data, length, fds, fd_count) < 0 ? -1 : fd_take(&reader);
}

int local_receive(int fd, void *data, size_t length, int *fds, size_t fd_count)
{
	struct header header = { 0 };
	AUTO_FREE char *unchecked = memory_resize(NULL, length + 1, 1);
	struct iovec parts[] = { { &header, sizeof(header) }, { unchecked, length } };
	union control control = { .space = { 0 } };
	struct msghdr message = {
		.msg_iov = parts,
		.msg_iovlen = 2,
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};
	const ssize_t got = TEMP_FAILURE_RETRY(recvmsg(fd, &message, MSG_CMSG_CLOEXEC));
	int received[LOCAL_FDS_MAX];
	size_t count = 0;

	if (got < 0)
		return -1;
	if (message.msg_controllen > 0 && control.header.cmsg_type == SCM_RIGHTS) {
		count = (control.header.cmsg_len - CMSG_LEN(0)) / sizeof(int);
		memcpy(received, control.space + CMSG_LEN(0), count * sizeof(int));
	}
	if ((size_t)got != sizeof(header) + length || header.version != PACKET_VERSION ||
	    (message.msg_flags & (MSG_TRUNC | MSG_CTRUNC)) || header.slots >> fd_count != 0 ||
	    (size_t)__builtin_popcount(header.slots) != count) {
		while (count > 0)
			close(received[--count]);
		errno = got == 0 ? ECONNRESET : EPROTO;
		return -1;
	}
	for (size_t i = fd_count; i-- > 0;)
		fds[i] = (header.slots >> i & 1) && count > 0 ? received[--count] : -1;
	if (length > 0)
		memcpy(data, unchecked, length);
	return 0;
}

int local_await(int fd, void *data, size_t length, int *fds, size_t fd_count, int64_t deadline)
{
	return fd_wait(fd, POLLIN, deadline) < 0 ? -1 :
						   local_receive(fd, data, length, fds, fd_count);
}
