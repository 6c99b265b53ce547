/*
 * How an attach step learns the port of a server that the job already has on this node. That one
 * knows the job's options and its task's environment, so it is the better one to use.
 */
#pragma once

#include "spank/server/base/server.h"

/* Returns the socket on which other servers ask, or -1. */
int other_servers_listen(void);

/* Answers one. Returns false if it was not the owner's. */
bool other_servers_answer(const struct server *server, int listener);

/* Returns the port of the job's newest other server here, or 0. */
uint16_t other_servers_find(const struct server *server, uint32_t *step);
