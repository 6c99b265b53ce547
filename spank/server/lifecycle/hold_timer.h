/*
 * When a server that keeps its task from ending lets it end: see common/proto/hold.h and
 * common/proto/attach.h.
 */
#pragma once

#include "run_clock.h"
#include "spank/server/base/server.h"

/* Starts out with its socket, and an `until` of NEVER. */
struct hold_timer {
	int socket; /* -1 if there is none, or no longer */
	struct run_clock clock;
	int64_t until;	   /* by that clock; NEVER until the time begins to run */
	int untold_status; /* of the failed task, until the job has been told */
};

/* Call it when the socket turns readable. Returns true if a hold begins. */
bool hold_timer_hear(struct hold_timer *timer, struct server *server);

/* An attach step is in use, or has been asked for, so its time begins again. */
void hold_timer_renew(struct hold_timer *timer, const struct server *server);

/* Lets go if that is due and the server is not `in_use`. Returns when to call again. */
int64_t hold_timer_attend(struct hold_timer *timer, const struct server *server, bool in_use);
