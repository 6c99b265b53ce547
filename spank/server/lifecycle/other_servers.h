/* The server's side of spank/job/process/server_question.h. */
#pragma once

#include "spank/server/base/server.h"

/* Returns the socket on which other servers ask, or -1. */
int other_servers_listen(void);

/* Answers one. `last_login` is by clock_now(), or 0. Returns false if it was not the owner's. */
bool other_servers_answer(const struct server *server, int listener, int64_t last_login);
