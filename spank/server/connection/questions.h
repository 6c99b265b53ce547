/* Connections that ask the server a question, and get no sshd. */
#pragma once

#include "client.h"
#include "spank/server/base/server.h"

/* Writes the answer to the client. Returns false, having done nothing, if it wants a session. */
bool questions_answer(const struct server *server, const struct client *client);
