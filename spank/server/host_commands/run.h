/* The server's side of common/lend.h: running one of the host's programs for a session. */
#pragma once

#include "spank/server/server.h"

/* Takes one caller from the listener, and leaves it to a child. */
void borrow_accept(const struct server *server, int listener);
