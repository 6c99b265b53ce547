/*
 * Connections that have no sshd yet. Anyone on the network can make them, and they are charged to
 * the job's memory, so each costs only a socket, and their number is capped.
 */
#pragma once

#include <poll.h>

#include "spank/server/base/server.h"
#include "spank/server/connection/client.h"

#define WAITING_MAX 256

struct pending;

struct waiting {
	struct pending *clients[WAITING_MAX]; /* oldest first */
	size_t count;
	int64_t paused_until; /* the listener should be left alone until then */
};

/* Takes one connection from the listener. If the list is full, one of the oldest goes. */
void waiting_accept(struct waiting *waiting, int listener);

/* Fills in one entry for each connection. Returns when waiting_attend() is next due. */
int64_t waiting_watch(const struct waiting *waiting, struct pollfd *watched);

/* Deals with what poll() found, and with what is due. */
void waiting_attend(struct waiting *waiting, const struct pollfd *watched,
		    const struct server *server);

/* Whether a client is ready for sshd: a proved one, or else one that is not. */
bool waiting_has_ready(const struct waiting *waiting, bool proved);

/* Hands over such a client. There must be one. */
struct client waiting_release(struct waiting *waiting, bool proved);

void waiting_close(struct waiting *waiting);
