/* The server's side of spank/ipc/lend.h: running one of the host's programs for a session. */
#pragma once

#include "spank/server/base/server.h"

/* Takes one caller from the listener, and leaves it to a child. */
void run_accept(const struct server *server, int listener);
