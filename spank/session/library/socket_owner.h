/* Asking the kernel, by sock_diag, whose a TCP socket on loopback is. */
#pragma once

#include <netinet/in.h>
#include <stdint.h>

/* One end of a connection. An IPv4 address is in its IPv6 form. */
struct socket_end {
	struct in6_addr address;
	in_port_t port; /* in network order */
};

/*
 * Returns a socket to ask on, or -1 with errno. Its answers have the network and the uids of the
 * namespaces in which it was opened, wherever this process moves later.
 */
int socket_owner_open(void);

/*
 * Finds the socket at `end` that is connected to `peer`; with no `peer`, the listener that would
 * take a connection to `end`. Returns 0, or -1 with errno. That is ENOENT if there is no such
 * socket, or if no process holds it and the kernel does not say whose it is.
 */
int socket_owner_find(int kernel, const struct socket_end *end, const struct socket_end *peer,
		      uint32_t *uid);
