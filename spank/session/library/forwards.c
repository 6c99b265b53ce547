#include "forwards.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/util/memory.h"
#include "common/util/text.h"
#include "entry.h"
#include "socket_owner.h"
#include "spank/session/accounts.h"

/* An errno that the system does not use. sshd sends its strerror() to the client. */
#define EREFUSED 4000
/* Another user's connections must not push all else out of the server's log. */
#define LOGGED_MAX 20
/* Debian's /etc/hosts gives the host's own name this address. */
#define OWN_NAME_ADDRESS 0x7f000101

static bool is_guarding;
static int kernel = -1;
static int kernel_failure; /* the errno, if that is -1 */
static struct accounts accounts;
static struct error refusal; /* the text of EREFUSED */

/* The sockets whose connect() was not made, until sshd asks how it went. */
static struct unmade {
	int fd;
	char *reason;
} * unmade;
static size_t unmade_count;

void forwards_guard(const struct target *target)
{
	/* A network that a user can join is that user's own, and no other user can enter it. */
	if (target->fds[TARGET_NET] >= 0)
		return;
	is_guarding = true;
	kernel = socket_owner_open();
	kernel_failure = errno;
	accounts_read(&accounts, entry.uid, entry.user);
}

static struct in6_addr mapped(uint32_t ipv4)
{
	return (struct in6_addr){ .s6_addr32 = { 0, 0, htonl(0xffff), htonl(ipv4) } };
}

static bool is_at(const struct socket_end *end, struct in6_addr address)
{
	return memcmp(&end->address, &address, sizeof(address)) == 0;
}

/* Returns false unless `address` is IPv4's or IPv6's. */
static bool read_end(struct socket_end *end, const void *address)
{
	const struct sockaddr_in *v4 = address;
	const struct sockaddr_in6 *v6 = address;

	if (v4->sin_family == AF_INET)
		*end = (struct socket_end){ mapped(ntohl(v4->sin_addr.s_addr)), v4->sin_port };
	else if (v4->sin_family == AF_INET6)
		*end = (struct socket_end){ v6->sin6_addr, v6->sin6_port };
	return v4->sin_family == AF_INET || v4->sin_family == AF_INET6;
}

static bool read_end_of(struct socket_end *end, int fd, bool near)
{
	struct sockaddr_storage address = { 0 };
	socklen_t length = sizeof(address);

	return (near ? getsockname : getpeername)(fd, (struct sockaddr *)&address, &length) == 0 &&
	       read_end(end, &address);
}

static bool is_loopback(const struct socket_end *end)
{
	return IN6_IS_ADDR_V4MAPPED(&end->address) ? end->address.s6_addr[12] == IN_LOOPBACKNET :
						     is_at(end, in6addr_loopback);
}

static bool is_guarded_destination(const struct socket_end *end)
{
	return is_loopback(end) && !is_at(end, mapped(OWN_NAME_ADDRESS));
}

enum verdict { ALLOWED, NO_SOCKET, REFUSED };

/* Finds a socket as socket_owner_find() does. REFUSED sets the refusal. */
static enum verdict find_uid(uint32_t *uid, const struct socket_end *end,
			     const struct socket_end *peer)
{
	if (kernel >= 0 && socket_owner_find(kernel, end, peer, uid) == 0)
		return ALLOWED;
	if (kernel >= 0 && errno == ENOENT)
		return NO_SOCKET;
	error_set(
		&refusal,
		"devssh: the node does not say whose a port on loopback is (%s); forward a Unix socket, or ask the admin for the kernel's tcp_diag module",
		strerror(kernel < 0 ? kernel_failure : errno));
	return REFUSED;
}

static enum verdict judge_server(const struct socket_end *server, const struct socket_end *client)
{
	uint32_t uid = 0;
	const enum verdict verdict = find_uid(&uid, server, client);

	if (verdict != ALLOWED || accounts_kind(&accounts, uid) != ACCOUNT_OTHER)
		return verdict;
	error_set(
		&refusal,
		"devssh: another user (uid %u) listens on port %u of this node's loopback; give your program another port, or forward to the node's name if you do mean their server",
		uid, ntohs(server->port));
	return REFUSED;
}

/* "localhost" has two addresses, and programs try both. */
static bool is_taken_on_localhost(in_port_t port)
{
	const struct socket_end v4 = { mapped(INADDR_LOOPBACK), port };
	const struct socket_end v6 = { in6addr_loopback, port };

	return judge_server(&v4, NULL) == REFUSED || judge_server(&v6, NULL) == REFUSED;
}

static void log_refusal(void)
{
	static unsigned logged;

	if (logged < LOGGED_MAX)
		text_print(STDERR_FILENO, "%s%s", text_after(refusal.text, "devssh: "),
			   ++logged == LOGGED_MAX ? " (no more of these are logged)" : "");
}

/* If another user has one address of localhost, the owner's programs might reach that user. */
bool forwards_may_bind(const struct sockaddr *address)
{
	struct socket_end end;

	if (!is_guarding || !read_end(&end, address) || !is_loopback(&end) ||
	    !is_taken_on_localhost(end.port))
		return true;
	log_refusal();
	errno = EADDRINUSE;
	return false;
}

static bool may_serve(int fd)
{
	struct socket_end port;
	struct socket_end client;
	uint32_t uid = 0;

	/* By our own address, since a client may choose any of the node's for itself. */
	if (!read_end_of(&port, fd, true) || !is_loopback(&port))
		return true;

	const enum verdict verdict =
		read_end_of(&client, fd, false) ? find_uid(&uid, &client, &port) : NO_SOCKET;

	if (verdict == ALLOWED && (uid == 0 || accounts_kind(&accounts, uid) == ACCOUNT_OWNER))
		return true;
	if (verdict == ALLOWED)
		error_set(&refusal, "devssh: forwarded port %u refused another user (uid %u)",
			  ntohs(port.port), uid);
	else if (verdict == NO_SOCKET)
		error_set(
			&refusal,
			"devssh: forwarded port %u refused a client that had closed before its user could be told; have it wait for the other end to close, or forward a Unix socket",
			ntohs(port.port));
	return false;
}

STAND_IN int accept(int listener, __SOCKADDR_ARG address, socklen_t *length)
{
	const struct linger reset = { .l_onoff = 1, .l_linger = 0 };
	const int fd = accept4(listener, address, length, 0);

	if (fd < 0 || !is_guarding || may_serve(fd))
		return fd;
	log_refusal();
	setsockopt(fd, SOL_SOCKET, SO_LINGER, &reset, sizeof(reset));
	close(fd);
	errno = ECONNABORTED;
	return -1;
}

/* Forgets the socket. Returns true, with the refusal set, if its connect() was not made. */
static bool take_unmade(int fd)
{
	for (size_t i = 0; i < unmade_count; i++) {
		if (unmade[i].fd == fd) {
			error_set(&refusal, "%s", unmade[i].reason);
			free(unmade[i].reason);
			unmade[i] = unmade[--unmade_count];
			return true;
		}
	}
	return false;
}

static bool may_connect(const struct sockaddr *address)
{
	struct socket_end server;

	if (!read_end(&server, address))
		return true;
	/* The kernel takes these for loopback. */
	if (is_at(&server, mapped(INADDR_ANY)))
		server.address = mapped(INADDR_LOOPBACK);
	else if (is_at(&server, in6addr_any))
		server.address = in6addr_loopback;

	const enum verdict verdict =
		is_guarded_destination(&server) ? judge_server(&server, NULL) : ALLOWED;

	/*
	 * A port with no listener is refused, since anyone might take it a moment later. sshd
	 * reports only the last address that it tried, so the reason must name a user who has the
	 * other one.
	 */
	if (verdict == NO_SOCKET && !is_taken_on_localhost(server.port))
		error_set(&refusal, "%s", strerror(ECONNREFUSED));
	return verdict == ALLOWED;
}

/* sshd tells the client why a connection failed only if it failed later, so a refusal waits. */
STAND_IN int connect(int fd, __CONST_SOCKADDR_ARG address, socklen_t length)
{
	take_unmade(fd);
	if (!is_guarding || may_connect(address.__sockaddr__))
		return (int)syscall(SYS_connect, fd, address.__sockaddr__, length);
	*ARRAY_ADD(unmade, unmade_count) = (struct unmade){ fd, memory_format("%s", refusal.text) };
	errno = EINPROGRESS;
	return -1;
}

/* The port may have changed hands since connect(). Its listener comes first, as that may accept. */
static bool has_reached_another_user(int fd)
{
	struct socket_end server;
	struct socket_end client;

	return read_end_of(&server, fd, false) && is_guarded_destination(&server) &&
	       read_end_of(&client, fd, true) &&
	       (judge_server(&server, NULL) == REFUSED ||
		judge_server(&server, &client) == REFUSED);
}

/* sshd asks for SO_ERROR once a connection is made or has failed, and before it sends anything. */
STAND_IN int getsockopt(int fd, int level, int name, void *value, socklen_t *length)
{
	const int result = (int)syscall(SYS_getsockopt, fd, level, name, value, length);

	if (is_guarding && result == 0 && level == SOL_SOCKET && name == SO_ERROR &&
	    (take_unmade(fd) || has_reached_another_user(fd)))
		*(int *)value = EREFUSED;
	return result;
}

STAND_IN char *strerror(int number)
{
	static _Thread_local char unknown[64];

	return number == EREFUSED ? refusal.text : strerror_r(number, unknown, sizeof(unknown));
}
