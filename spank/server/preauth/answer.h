/* The resolver's short questions: whether a place is there yet, and why a login was refused. */
#pragma once

#include "spank/server/base/server.h"
#include "spank/server/connection/client.h"

/* Has a child answer the client. Returns a socket that closes when it has, or -1. */
int answer_start(const struct server *server, const struct client *client);
