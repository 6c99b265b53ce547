/* The server's side of the hello. It never waits, for the client or for munged. */
#pragma once

#include "munge_check.h"
#include "spank/server/base/server.h"
#include "spank/server/connection/client.h"

/* Starts out as { 0 }. */
struct hello_server {
	struct hello hello;
	bool opened;
	size_t used;
	char line[HELLO_LINE_MAX];
};

enum hello_result {
	HELLO_UNFINISHED,
	HELLO_SIGNED, /* `line` is a credential, for munged to check */
	HELLO_DONE,
	HELLO_DENIED,
};

/* Reads what has arrived, and answers. When done, `client` says what was proved and asked for. */
enum hello_result hello_server_advance(struct hello_server *exchange, struct client *client,
				       const struct server *server, struct error *err);

/* After HELLO_SIGNED: it is then done or refused. */
enum hello_result hello_server_conclude(const struct hello_server *exchange,
					const struct verdict *verdict, struct client *client,
					const struct server *server, struct error *err);
