/* Running the node's own OpenSSH server. */
#pragma once

#include "spank/server/base/server.h"

/* Makes sure that sshd can serve this job, and fills in the server's last fields. */
int sshd_prepare(struct server *server, struct error *err);

/* Whether sshd and the library are still installed. */
int sshd_check_files(const struct server *server, struct error *err);

struct sshd_client {
	int connection;
	const int *keys;     /* of keys_gather(); they must stay open in the caller */
	bool proved;	     /* to be the owner */
	bool keyless;	     /* proved, and the site asks for no key besides */
	const char *control; /* where the library asks for its target */
};

/* Returns the pid of an sshd for one connection, or -1. */
pid_t sshd_start(const struct server *server, const struct sshd_client *client, struct error *err);
