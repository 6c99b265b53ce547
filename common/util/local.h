/*
 * Unix sockets between the owner's own processes. Their names are abstract, so they leave no file
 * behind; anyone may dial such a name, so both sides check who the other is.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define LOCAL_FDS_MAX 16

struct local_name {
	char text[100];
};

/* A name that nobody could have taken first. */
struct local_name local_random_name(void);

/* `type` is SOCK_STREAM or SOCK_SEQPACKET. These return -1 with errno on failure. */
int local_listen(const char *name, int type);

/* Both refuse a peer of another user, with EPERM. `peer` may be NULL. */
int local_accept(int listener, pid_t *peer);
int local_connect(const char *name, int type, pid_t *peer);

/*
 * Sends the one kind of message that devssh's processes exchange: a packet, with descriptors and a
 * version. Slots that hold -1 arrive as -1.
 */
int local_send(int fd, const void *data, size_t length, const int *fds, size_t fd_count);

/* Returns a socket that holds one such message, for a child to inherit and receive; or -1. */
int local_offer(const void *data, size_t length, const int *fds, size_t fd_count);

/*
 * Receives one message of exactly `length` bytes. End of file is ECONNRESET. A message of another
 * version or size, as after an upgrade, is EPROTO. On failure `data` and `fds` are untouched.
 */
int local_receive(int fd, void *data, size_t length, int *fds, size_t fd_count);

/* The same, but past `deadline` it is ETIMEDOUT. With a deadline of 0 it never waits. */
int local_await(int fd, void *data, size_t length, int *fds, size_t fd_count, int64_t deadline);
