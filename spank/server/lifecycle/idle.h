/* --devssh-idle: ending the job once nobody has been logged in, and nothing has worked, for a time.
 */
#pragma once

#include "common/util/worker.h"
#include "spank/server/base/server.h"

/* Starts out as { .watcher.channel = -1 }. */
struct idle {
	struct worker watcher; /* its channel turns readable for idle_hear() */
	int64_t next_start;
};

/* Keeps a watcher running while nobody is connected. Returns when more is due, by clock_now(). */
int64_t idle_attend(struct idle *idle, struct server *server, bool connected);

/* Ends the job, if the watcher has found it idle. */
void idle_hear(struct idle *idle, struct server *server);

void idle_stop(struct idle *idle);
