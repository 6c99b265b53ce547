/* Clients on loopback for the tests of preauth/, with a clock and a munged that a test controls. */
#pragma once

#include <errno.h>
#include <netinet/in.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "common/auth/credential.h"
#include "common/stream/line.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "spank/server/base/log.h"
#include "spank/server/connection/sshd.h"
#include "spank/server/preauth/waiting.h"
#include "tests/unit/unit.h"

#define OPENING HELLO_TAG " 0123456789abcdef0123456789abcdef "
#define BANNER "SSH-2.0-test\n"

static int64_t now_ms = 1000000;
static struct server server = { .job.id = 12 };
static struct waiting waiting;
static char last_audit[1024];

/* NOLINTBEGIN(misc-definitions-in-headers, misc-unused-parameters): these replace the real ones */
#pragma GCC diagnostic ignored "-Wunused-parameter"

int clock_gettime(clockid_t clock, struct timespec *now)
{
	*now = (struct timespec){ now_ms / 1000, now_ms % 1000 * 1000000 };
	return 0;
}

int sshd_check_files(const struct server *unused, struct error *err)
{
	return 0;
}

void log_audit(const struct server *unused, enum audit_event event, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(last_audit, sizeof(last_audit), format, arguments);
	va_end(arguments);
}

int credential_make(struct hello_line *credential, const struct hello *hello, enum hello_side side,
		    const char *munge_socket, struct error *err)
{
	*credential = (struct hello_line){ "the server's" };
	return 0;
}

int credential_check(const char *credential, const struct hello *hello, enum hello_side side,
		     const char *munge_socket, struct error *err)
{
	while (strcmp(credential, "hangs munged") == 0)
		pause();
	errno = strcmp(credential, "finds no munged") == 0 ? ENOTCONN : EACCES;
	return strcmp(credential, "the owner's") == 0 ? 0 : error_set(err, "not the owner's");
}
/* NOLINTEND(misc-definitions-in-headers, misc-unused-parameters) */

/* One turn of the server's loop. With a `timeout` of -1, it waits for something to happen. */
static inline void turn(int timeout)
{
	struct pollfd watched[WAITING_MAX];

	waiting_watch(&waiting, watched);
	ck_assert_int_ge(poll(watched, waiting.count, timeout), 0);
	waiting_attend(&waiting, watched, &server);
}

static inline void let_pass(int64_t milliseconds)
{
	now_ms += milliseconds;
	turn(0);
}

/* Returns the client's end of a connection that the server has accepted. */
static inline int arrive(void)
{
	static struct sockaddr_in address = { .sin_family = AF_INET };
	static int listener = -1;
	struct sockaddr *any = (struct sockaddr *)&address;
	const int fd = socket(AF_INET, SOCK_STREAM, 0);

	if (listener < 0) {
		address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
		listener = socket(AF_INET, SOCK_STREAM, 0);
		ck_assert_int_eq(bind(listener, any, sizeof(address)), 0);
		ck_assert_int_eq(listen(listener, 1), 0);
		ck_assert_int_eq(getsockname(listener, any, &(socklen_t){ sizeof(address) }), 0);
	}
	ck_assert_int_eq(connect(fd, any, sizeof(address)), 0);
	waiting_accept(&waiting, listener);
	return fd;
}

static inline int say(int fd, const char *text)
{
	ck_assert_int_eq(fd_write_all(fd, text, strlen(text)), 0);
	turn(-1);
	return fd;
}

static inline struct hello_line hear(int fd)
{
	struct hello_line line;

	ck_assert_int_eq(line_read(fd, line.text, sizeof(line.text), NEVER), 0);
	return line;
}

/* Sends both lines of a hello. munged has yet to answer. */
static inline int begin_hello(const char *opening, const char *credential)
{
	const int fd = say(arrive(), opening);

	ASSERT_CONTAINS(hear(fd).text, HELLO_TAG);
	return say(fd, credential);
}

static inline int owner_arrives(void)
{
	const int fd = begin_hello(OPENING "ssh\n", "the owner's\n");

	turn(-1);

	const struct hello_line answer = hear(fd);

	ck_assert_str_eq(answer.text, "the server's");
	return fd;
}

static inline void assert_dropped(int fd)
{
	ck_assert_int_le(read(fd, &(char){ 0 }, 1), 0);
}

static inline bool is_client(const struct client *client, int fd)
{
	return strcmp(client->peer.text, tcp_near_end(fd).text) == 0;
}
