/* The way past a firewall: through the standard streams of a step. See common/proto/tunnel.h. */
#pragma once

#include <stdint.h>

#include "common/auth/hello.h"
#include "common/util/error.h"
#include "daemon.h"

/* In place of a socket, or of -1: no server was reached, so another way may be tried. */
#define NO_WAY (-2)

/*
 * Returns a socket that is ready for its purpose, and sets `client_port` to the port from which the
 * far end said the hello; or returns NO_WAY or -1, with `err` filled in. `port` may be
 * TUNNEL_LAST_PORT.
 */
int tunnel_open(const struct destination *destination, enum daemon_use use, uint16_t port,
		struct purpose purpose, uint16_t *client_port, struct error *err);
