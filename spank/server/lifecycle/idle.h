/* --devssh-idle: ending a job in which nobody has logged in, and nothing has worked, for a time. */
#pragma once

#include "common/util/worker.h"
#include "spank/server/base/server.h"

/* Starts out as { .watcher.channel = -1 }. */
struct idle {
	struct worker watcher; /* it ends the job; worker_stop() starts the idle time again */
	int64_t next_start;
};

/* Keeps a watcher running while nobody is connected. Returns when more is due, by clock_now(). */
int64_t idle_attend(struct idle *idle, struct server *server, bool connected);
