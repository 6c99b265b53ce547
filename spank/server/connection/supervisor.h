/*
 * One process for each connection. It runs sshd, tells the library where to land, and lasts as long
 * as anything that the sessions started, so that all of it can be ended with the container. For a
 * client that only has a question, it answers and ends.
 */
#pragma once

#include "client.h"
#include "key_identity.h"
#include "spank/server/base/server.h"

/* A message from a supervisor to the main process. */
struct news {
	enum news_kind {
		NEWS_KEYLESS_LOGIN,
		NEWS_KEY_LOGIN,
		NEWS_KEY,    /* which key that was; sshd says so only if the login is not refused */
		NEWS_SILENT, /* the client has stopped answering */
		NEWS_CAME_BACK,
		NEWS_LOGOUT,
	} kind;
	struct key_identity key;
};

/* Returns a socket, on which news arrives, or -1. Closing it ends the sessions, which are
 * then told the server's `ending`. */
int supervisor_start(const struct server *server, const struct client *client);
