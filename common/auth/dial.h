/* Opening a connection to a server: TCP, then the client's side of the hello. */
#pragma once

#include <stdint.h>

#include "common/slurm/cluster.h"
#include "common/util/error.h"
#include "hello.h"

struct endpoint {
	char host[256];
	uint16_t port;
};

/* TCP alone. Returns a socket, or -1 with `err` filled in. */
int dial_port(const struct endpoint *endpoint, struct error *err);

/*
 * Says the hello on a socket from dial_port(), and returns it, ready for its purpose; or closes it,
 * and returns -1 with `err` filled in. If the server hung up, errno is ECONNRESET.
 */
int dial_introduce(int connected, const struct endpoint *endpoint, uint32_t job,
		   struct purpose purpose, const struct cluster *cluster, struct error *err);

/* The hello alone, on a socket that is connected. `hello` comes with its job and purpose. */
int dial_greet(int fd, struct hello *hello, const struct cluster *cluster, struct error *err);
