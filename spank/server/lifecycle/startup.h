/*
 * The worker that does all of start-up that can block: it checks sshd and the host key, publishes
 * the port, and writes the ready line. libslurm's threads and memory end with it.
 */
#pragma once

#include "common/util/worker.h"
#include "spank/server/base/server.h"

/* Its exit status when the server should end, and nothing is left to say. */
#define STARTUP_GAVE_UP 3

struct startup {
	/* Its pid is 0 once it has ended. Its channel turns readable for startup_receive(). */
	struct worker worker;

	bool tag_is_doubted; /* set it at a connection: the comment may have been written over */
	struct worker publisher; /* which puts the tag back, or at last removes it */
	int64_t next_restore;
};

int startup_start(struct startup *startup, struct server *server, struct error *err);

/* Lets the worker say that the job is ready. */
void startup_tell_task_began(const struct startup *startup, bool in_container);

/* Fills in the server's last fields, unless the worker has ended instead. */
void startup_receive(struct startup *startup, struct server *server);

/* Has a worker put a doubted tag back, if it has gone. Returns when to call again. */
int64_t startup_restore_tag(struct startup *startup, struct server *server);

/* Stops both workers, and starts a short-lived one that removes the tag. `last_login` may be 0. */
void startup_withdraw(struct startup *startup, struct server *server, int64_t last_login);
