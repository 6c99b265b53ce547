#include "tcp.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "clock.h"
#include "fd.h"
#include "text.h"

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

static bool address_text(char *out, size_t size, const union address *address)
{
	const struct in6_addr *v6 = &address->v6.sin6_addr;

	if (address->any.sa_family == AF_INET)
		return inet_ntop(AF_INET, &address->v4.sin_addr, out, (socklen_t)size);
	if (address->any.sa_family != AF_INET6)
		return false;
	if (IN6_IS_ADDR_V4MAPPED(v6))
		return inet_ntop(AF_INET, &v6->s6_addr[12], out, (socklen_t)size);
	return inet_ntop(AF_INET6, v6, out, (socklen_t)size);
}

static uint16_t address_port(const union address *address)
{
	return ntohs(address->any.sa_family == AF_INET ? address->v4.sin_port :
							 address->v6.sin6_port);
}

static union address address_of(int fd, bool near)
{
	union address address = { .v6 = { 0 } };
	socklen_t length = sizeof(address);

	if (near)
		getsockname(fd, &address.any, &length);
	else
		getpeername(fd, &address.any, &length);
	return address;
}

static struct tcp_end end_of(int fd, bool near)
{
	const union address address = address_of(fd, near);
	struct tcp_end end = { "unknown" };
	char host[INET6_ADDRSTRLEN];

	if (address_text(host, sizeof(host), &address))
		snprintf(end.text, sizeof(end.text), "%s:%u", host, address_port(&address));
	return end;
}

struct tcp_end tcp_near_end(int fd)
{
	return end_of(fd, true);
}

struct tcp_end tcp_far_end(int fd)
{
	return end_of(fd, false);
}

uint16_t tcp_near_port(int fd)
{
	const union address address = address_of(fd, true);

	return address_port(&address);
}

void tcp_send_at_once(int fd)
{
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
}

static int listen_on(uint16_t port)
{
	const int type = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;
	union address address = { .v6 = { .sin6_family = AF_INET6, .sin6_port = htons(port) } };
	AUTO_CLOSE int fd = socket(AF_INET6, type, 0);

	if (fd >= 0) {
		setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){ 0 }, sizeof(int));
	} else {
		address.v4 = (struct sockaddr_in){ .sin_family = AF_INET, .sin_port = htons(port) };
		fd = socket(AF_INET, type, 0);
	}
	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) < 0 ||
	    bind(fd, &address.any, sizeof(address)) < 0 || listen(fd, SOMAXCONN) < 0)
		return -1;
	return fd_take(&fd);
}

int tcp_listen(struct port_range range, uint16_t *port, struct error *err)
{
	const uint32_t count = (uint32_t)range.last - range.first + 1;
	uint16_t offset;

	/* At random, so that nobody can lie in wait on the next job's port. */
	if (getrandom(&offset, sizeof(offset), 0) < 0)
		return error_set(err, "cannot pick a port: %s", strerror(errno));
	for (uint32_t i = 0; i < count; i++) {
		const int fd = listen_on((uint16_t)(range.first + (offset + i) % count));

		if (fd >= 0) {
			*port = tcp_near_port(fd);
			return fd;
		}
		if (errno != EADDRINUSE || range.first == 0)
			return error_set(err, "cannot open a port: %s", strerror(errno));
	}
	return error_set(
		err,
		"ports %u-%u are all in use on this node; end another --devssh job, try another node, or ask for a wider ports= setting",
		range.first, range.last);
}

static int connect_to(const struct addrinfo *address, int64_t deadline)
{
	AUTO_CLOSE int fd =
		socket(address->ai_family, address->ai_socktype | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	int failure = 0;
	socklen_t length = sizeof(failure);

	if (fd < 0 ||
	    (connect(fd, address->ai_addr, address->ai_addrlen) < 0 && errno != EINPROGRESS) ||
	    fd_wait(fd, POLLOUT, deadline) < 0 ||
	    getsockopt(fd, SOL_SOCKET, SO_ERROR, &failure, &length) < 0)
		return -1;
	errno = failure;
	return failure || fcntl(fd, F_SETFL, 0) < 0 ? -1 : fd_take(&fd);
}

int tcp_connect(const char *host, uint16_t port, int64_t deadline, struct error *err)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	struct addrinfo *addresses;
	char service[8];
	int fd = -1;

	snprintf(service, sizeof(service), "%u", port);

	const int failure = getaddrinfo(host, service, &hints, &addresses);

	if (failure) {
		errno = EHOSTUNREACH;
		return error_set(err, "cannot look up %s: %s", host, gai_strerror(failure));
	}
	for (const struct addrinfo *next = addresses; next && fd < 0; next = next->ai_next) {
		const int64_t halfway = clock_now() + (deadline - clock_now()) / 2;

		fd = connect_to(next, next->ai_next ? halfway : deadline);
	}
	if (fd < 0)
		error_set(err, "cannot reach %s:%u: %s", host, port, strerror(errno));
	else
		tcp_send_at_once(fd);
	freeaddrinfo(addresses);
	return fd;
}

static bool is_reachable_from_afar(const union address *address)
{
	if (address->any.sa_family == AF_INET)
		return ntohl(address->v4.sin_addr.s_addr) >> 24 != IN_LOOPBACKNET;
	return address->any.sa_family == AF_INET6 &&
	       !IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr) &&
	       !IN6_IS_ADDR_LINKLOCAL(&address->v6.sin6_addr);
}

static bool address_facing(char *out, size_t size, const char *peer)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_DGRAM, .ai_flags = AI_NUMERICHOST };
	struct addrinfo *address;

	if (getaddrinfo(peer, "9", &hints, &address) != 0)
		return false;

	/* Connecting a datagram socket picks a route, and sends nothing. */
	AUTO_CLOSE int fd = connect_to(address, clock_now());
	const union address own = address_of(fd, true);

	freeaddrinfo(address);
	return is_reachable_from_afar(&own) && address_text(out, size, &own);
}

void tcp_own_address(char *out, size_t size, const char *peer)
{
	struct ifaddrs *interfaces;

	*out = '\0';
	if ((peer && address_facing(out, size, peer)) || getifaddrs(&interfaces) < 0)
		return;
	for (const struct ifaddrs *next = interfaces; next && !*out; next = next->ifa_next) {
		const union address *address = (const union address *)next->ifa_addr;

		if (address && is_reachable_from_afar(address))
			address_text(out, size, address);
	}
	freeifaddrs(interfaces);
}
