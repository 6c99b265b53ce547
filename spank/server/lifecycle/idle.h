/* --devssh-idle: ending the job once nobody has been logged in to any of its servers for a time. */
#pragma once

#include "common/util/worker.h"
#include "spank/server/base/server.h"
#include "spank/server/lifecycle/run_clock.h"

/* Starts out as { .asker.channel = -1 }. */
struct idle {
	int64_t since;	    /* by the run clock */
	int64_t since_real; /* the same moment by clock_now(); 0 while someone is connected */
	bool warned;
	struct worker asker; /* its channel turns readable for idle_hear() */
};

/* Asks the job's other servers, if a warning or the end is due. Returns when more is, by `clock`. */
int64_t idle_attend(struct idle *idle, struct server *server, bool connected,
		    const struct run_clock *clock);

/* Starts the time again, warns, or ends the job. */
void idle_hear(struct idle *idle, struct server *server, const struct run_clock *clock);
