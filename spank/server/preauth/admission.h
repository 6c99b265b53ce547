/* The main process's record of its supervisors, and the cap on those that have not logged in. */
#pragma once

#include <poll.h>

#include "waiting.h"

/* How far a connection has come. */
enum standing {
	STANDING_STRANGER, /* neither proved nor logged in */
	STANDING_ARRIVING, /* proved, but not yet logged in */
	STANDING_ABSENT,   /* it has logged in, but its client has left or is silent */
	STANDING_CONNECTED,
};

struct connection;

struct admission {
	struct connection *connections; /* oldest first */
	size_t count;
	uint64_t logins; /* so far */
};

/* Starts a supervisor for each client that may have one. Returns when to try again. */
int64_t admission_admit(struct admission *admission, struct waiting *waiting,
			const struct server *server);

/* Fills in one entry for each connection. */
void admission_watch(const struct admission *admission, struct pollfd *watched);

/* Deals with what poll() found. */
void admission_attend(struct admission *admission, const struct pollfd *watched,
		      const struct server *server);

/* That of the connection which has come furthest; STANDING_STRANGER if there is none. */
enum standing admission_best_standing(const struct admission *admission);

/* Has every supervisor end its sessions, and writes their logouts. */
void admission_close(struct admission *admission, const struct server *server);
