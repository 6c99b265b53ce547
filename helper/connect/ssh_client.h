/*
 * Running this host's ssh over a connection that is open already. ssh takes a socket only from a
 * ProxyCommand, so a child of ours keeps it, and that command fetches it.
 */
#pragma once

#include "common/util/error.h"
#include "common/util/list.h"

/* The internal option of that command. Its value names the child's socket. */
#define SSH_CLIENT_OPTION "fetch-connection"

struct ssh_client {
	struct list argv; /* add options, then SSH_CLIENT_HOST and a command */
	struct list environment;
};

#define SSH_CLIENT_HOST "job"

/* It reads no configuration, and trusts the user's host key alone. Closes `connection`. */
int ssh_client_prepare(struct ssh_client *client, int connection, struct error *err);
void ssh_client_free(struct ssh_client *client);

/* The ProxyCommand: it fetches the connection from the child, and hands it to ssh. */
int ssh_client_fetch(const char *name, struct error *err);
