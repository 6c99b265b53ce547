/*
 * Running this host's ssh over a connection that is open already. ssh takes a socket only from a
 * ProxyCommand, so that command fetches it from us.
 */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "common/util/error.h"
#include "common/util/list.h"

/* The internal option of that command. Its value names our listening socket. */
#define SSH_CLIENT_OPTION "fetch-connection"

#define SSH_CLIENT_HOST "job"
#define SSH_FAILED 255 /* the status of an ssh that has failed by itself */

#define AUTO_SSH_CLIENT __attribute__((cleanup(ssh_client_free)))

struct ssh_client {
	struct list argv; /* add options, then SSH_CLIENT_HOST and a command */
	struct list environment;
	int connection, listener;
	int known_hosts; /* a file in memory */
};

/* The line of known_hosts for the user's own host key, for the caller to free; or NULL. */
char *ssh_client_known_host(struct error *err);

/*
 * ssh will read no configuration, and trust `known_host` alone. If that is empty, it takes any key,
 * and writes it to `known_hosts`. `client` takes `connection`, and is to be freed even on -1.
 */
int ssh_client_prepare(struct ssh_client *client, int connection, const char *known_host,
		       struct error *err);

/* Call it once ssh is started. It returns when ssh has the connection or has ended. */
void ssh_client_hand_over(struct ssh_client *client, pid_t ssh, int64_t deadline);

void ssh_client_free(struct ssh_client *client);

/* The ProxyCommand: it fetches the connection, and hands it to ssh. */
int ssh_client_fetch(const char *name, struct error *err);
