/* The way past a firewall: through the standard streams of a step that runs tunnel_end.h. */
#pragma once

#include <stdint.h>

#include "common/auth/hello.h"
#include "common/util/error.h"
#include "helper/connect/daemon.h"

/* In place of a socket, or of -1: no server was reached, so another way may be tried. */
#define NO_WAY (-2)

/* Returns a socket that is ready for its purpose; or NO_WAY or -1, with `err` filled in. */
int tunnel_open(const struct attachment *attachment, uint16_t port, struct purpose purpose,
		struct error *err);

/* The same, but it starts no step. `port` may be TUNNEL_LAST_PORT. NO_WAY may leave `err` as is. */
int tunnel_reuse(const struct attachment *attachment, uint16_t port, struct purpose purpose,
		 struct error *err);
