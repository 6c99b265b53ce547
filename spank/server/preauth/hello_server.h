/* The server's side of the hello. It never waits, for the client or for munged. */
#pragma once

#include "munge_check.h"
#include "spank/server/base/server.h"
#include "spank/server/connection/client.h"

/* Starts out as { .check.channel = -1 }. */
struct hello_server {
	struct hello hello;
	bool is_opened, is_signed;
	size_t used;
	char line[HELLO_LINE_MAX];
	struct worker check; /* of munge_check.h; the caller starts it, and so caps their number */
};

enum hello_result {
	HELLO_UNFINISHED,
	HELLO_SIGNED, /* `line` is a credential, for munged to check */
	HELLO_DONE,
	HELLO_DENIED,
};

/*
 * Takes what the client has sent or, after HELLO_SIGNED, the verdict of `check`, and answers. Once
 * the hello is done, `client` says what was proved and asked for.
 */
enum hello_result hello_server_advance(struct hello_server *exchange, struct client *client,
				       const struct server *server, struct error *err);
