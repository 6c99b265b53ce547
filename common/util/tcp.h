/* TCP sockets and their addresses. */
#pragma once

#include <netinet/in.h>
#include <stdint.h>

#include "error.h"

struct port_range {
	uint16_t first, last; /* both inclusive; 0 for any free port */
};

/* ADDRESS:PORT, the same on both hosts: an IPv4 address is never in its IPv6 form. */
struct tcp_end {
	char text[INET6_ADDRSTRLEN + sizeof(":65535")];
};

/* Either end of a connected socket; "unknown" if it has none. */
struct tcp_end tcp_near_end(int fd);
struct tcp_end tcp_far_end(int fd);

/* The port of our own end; 0 if it has none. */
uint16_t tcp_near_port(int fd);

/* Listens, without blocking, on every address and a random free port of `range`. */
int tcp_listen(struct port_range range, uint16_t *port, struct error *err);

/* Returns a blocking socket, or -1 with `err` and errno set. */
int tcp_connect(const char *host, uint16_t port, int64_t deadline, struct error *err);

/* Keystrokes must not wait for more to send. */
void tcp_send_at_once(int fd);

/* One of this host's addresses: that facing numeric address `peer` if given, else the first. */
void tcp_own_address(char *out, size_t size, const char *peer);
