/*
 * Connections that have no sshd yet. Anyone on the network can make them, and they are charged to
 * the job's memory, so each costs only a socket, and their number is capped.
 */
#pragma once

#include <poll.h>

#include "spank/server/base/server.h"
#include "spank/server/connection/client.h"

#define GATE_CAPACITY 256

struct visitor;

struct gate {
	struct visitor *visitors[GATE_CAPACITY]; /* oldest first */
	size_t count;
};

/* Takes one connection from the listener. If the gate is full, the oldest waiter goes. */
void gate_accept(struct gate *gate, int listener);

/* Fills in one entry for each visitor. Returns when gate_attend() is next due. */
int64_t gate_watch(const struct gate *gate, struct pollfd *watched);

/* Deals with what poll() found, and with what is due. */
void gate_attend(struct gate *gate, const struct pollfd *watched, const struct server *server);

/* Hands over a client that is ready for sshd: a proved one, or else one that is not. */
bool gate_release(struct gate *gate, bool proved, struct client *client);

bool gate_has_waiters(const struct gate *gate, bool proved);
void gate_close(struct gate *gate);
