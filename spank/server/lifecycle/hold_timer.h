/* When a server that holds its task's leash lets go of it: see spank/ipc/hold.h and
 * spank/ipc/attach.h. */
#pragma once

#include "spank/server/base/server.h"

struct tenure {
	int leash;     /* -1 if there is none, or no longer */
	int64_t until; /* NEVER while the task decides */
};

struct tenure tenure_begin(const struct server *server, int leash);

void tenure_task_captured(const struct tenure *tenure, const struct server *server);

/* Call it when the leash turns readable. */
void tenure_hear(struct tenure *tenure, const struct server *server);

/* An attach step has been asked for, so should stay a while longer. */
void tenure_renew(struct tenure *tenure, const struct server *server);

/* Lets go if that is due and the server is not `in_use`. Returns when to call again. */
int64_t tenure_attend(struct tenure *tenure, const struct server *server, bool in_use);
