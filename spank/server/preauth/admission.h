/* The main process's record of its supervisors, and the cap on those that have not logged in. */
#pragma once

#include <poll.h>

#include "spank/server/connection/supervisor.h"
#include "waiting.h"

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

/* Whether anyone is logged in. */
bool admission_has_connected(const struct admission *admission);

/* Whether any supervisor is known to be the owner's, connected or not. */
bool admission_has_owner(const struct admission *admission);

/* Sends it to every supervisor. */
void admission_tell(const struct admission *admission, const struct notice *notice);

/* Has every supervisor end its sessions, and writes their logouts. */
void admission_close(struct admission *admission, const struct server *server);
