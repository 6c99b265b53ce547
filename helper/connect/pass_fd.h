/* Handing a connection to ssh, as its ProxyUseFdpass expects: over the socket that is our stdout. */
#pragma once

#include "common/util/error.h"

/* Both return 0, or -1 with `err` filled in. The first only looks whether stdout is such a socket. */
int pass_fd_check(struct error *err);
int pass_fd_send(int fd, struct error *err);
