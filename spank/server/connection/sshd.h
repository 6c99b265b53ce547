/* Running the node's own OpenSSH server. */
#pragma once

#include "client.h"
#include "keys.h"
#include "spank/server/base/server.h"

/* Makes sure that sshd can serve this job, and fills in the server's last fields. */
int sshd_prepare(struct server *server, struct error *err);

/* Whether sshd and the library are still installed. */
int sshd_check_files(const struct server *server, struct error *err);

/*
 * Returns the pid of an sshd for one connection, or -1. `keys` must stay open in the caller. The
 * library asks for its target on the socket `control`.
 */
pid_t sshd_start(const struct server *server, const struct client *client,
		 const int keys[KEYS_OF_COUNT], const char *control, struct error *err);
