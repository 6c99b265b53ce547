/* The server's side of the hello. It never waits, for the client or for munged. */
#pragma once

#include "spank/server/base/server.h"
#include "spank/server/connection/client.h"
#include "spank/server/preauth/munge_check.h"

/* Starts out as { 0 }. */
struct greeting {
	struct hello hello;
	bool opened;
	size_t used;
	char line[HELLO_LINE_MAX];
};

enum greeting_result {
	GREETING_UNFINISHED,
	GREETING_SIGNED, /* `line` is a credential, for a notary to judge */
	GREETING_DONE,
	GREETING_REFUSED,
};

/* Reads what has arrived, and answers. When done, `client` says what was proved and wished. */
enum greeting_result greeting_advance(struct greeting *greeting, struct client *client,
				      const struct server *server, struct error *err);

/* After GREETING_SIGNED: it is then done or refused. */
enum greeting_result greeting_conclude(const struct greeting *greeting,
				       const struct verdict *verdict, struct client *client,
				       const struct server *server, struct error *err);
