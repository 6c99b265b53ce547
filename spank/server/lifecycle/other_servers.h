/* The server's side of spank/job/process/server_question.h. */
#pragma once

#include "spank/server/base/server.h"

/* Answers one asker. `last_login` is by clock_now(), or 0. Returns false for a stranger. */
bool other_servers_answer(const struct server *server, int listener, int64_t last_login);
