/* The main process's record of its supervisors, and the cap on those that have not logged in. */
#pragma once

#include <poll.h>

#include "spank/server/preauth/waiting.h"

struct member;

struct roster {
	struct member *members; /* oldest first */
	size_t count;
};

/* Starts a supervisor for each client that may have one. Returns when to try again. */
int64_t roster_admit(struct roster *roster, struct gate *gate, const struct server *server);

/* Fills in one entry for each member. */
void roster_watch(const struct roster *roster, struct pollfd *watched);

/* Deals with what poll() found. */
void roster_attend(struct roster *roster, const struct pollfd *watched,
		   const struct server *server);

/* Whether anyone is logged in. */
bool roster_has_connected(const struct roster *roster);

/* Whether any supervisor is known to be the owner's, connected or not. */
bool roster_has_owner(const struct roster *roster);

/* Tells every supervisor to end its sessions. */
void roster_close(struct roster *roster);
