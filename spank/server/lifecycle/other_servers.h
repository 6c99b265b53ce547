/*
 * What the servers of one job on one node tell each other: their port, how long ago someone was
 * logged in, and whether they hold a task. An attach step prefers a server that is there already,
 * which knows the job's options.
 */
#pragma once

#include "spank/server/base/server.h"

/* Returns the socket on which other servers ask, or -1. */
int other_servers_listen(void);

/* Answers one. `last_login` is by clock_now(), or 0. Returns false if it was not the owner's. */
bool other_servers_answer(const struct server *server, int listener, int64_t last_login);

/* Returns the port of the job's newest other server here, or 0. */
uint16_t other_servers_find(const struct server *server, uint32_t *step);

/*
 * Returns the fewest milliseconds since a login, or NEVER for none. A server that does not answer,
 * or that has --devssh-idle=never, counts as one to which someone is connected now.
 */
int64_t other_servers_last_login(uint32_t job);
