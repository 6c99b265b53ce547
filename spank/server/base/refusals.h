/* Why the latest logins were refused, each by its client's address and port. All forks share them. */
#pragma once

#include "common/util/error.h"
#include "common/util/tcp.h"

struct refusals;

/* Call it before the server forks. */
struct refusals *refusals_open(void);

/* An empty `reason` forgets that of an earlier connection from the same port. */
void refusals_keep(struct refusals *refusals, struct tcp_end peer, const char *reason);

/* Empty if there is none. */
struct error refusals_find(const struct refusals *refusals, struct tcp_end peer);
