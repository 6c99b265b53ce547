/* Where one connection's sessions land: chosen at its login, and looked at again for each session. */
#pragma once

#include <stdint.h>

#include "client.h"
#include "common/proto/target.h"
#include "spank/server/base/server.h"

struct landing {
	const struct server *server;
	const struct client *client;
	struct target early; /* the choice at the hello */
	int64_t early_holds_until;
	struct target chosen; /* the choice at the login; only its environment stays open */
	int64_t chosen_holds_until;
	int refused; /* the connection, if its login was refused; else -1 */
};

/* Call it once sshd runs. For a client that has proved to be the owner, it takes a first look. */
void landing_begin(struct landing *landing, const struct server *server,
		   const struct client *client);

/* At the login: fills in all of `target`, or its refusal, and logs which. The caller closes it. */
void landing_choose(struct landing *landing, struct target *target);

/*
 * As a session starts: fills in `facts`, but for the time left. It is refused if the connection's
 * name would no longer lead to where the connection is. Returns its environment, or -1.
 */
int landing_for_session(const struct landing *landing, struct session_facts *facts);

/* Whether the program beside which the sessions landed has ended, and their place with it. */
bool landing_has_ended(const struct landing *landing);

/* Call it once sshd has ended. It makes sure that a client which was refused notices the end. */
void landing_end(struct landing *landing);
