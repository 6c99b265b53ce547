/*
 * When a server that keeps its task from ending lets it end: see common/proto/hold.h and
 * common/proto/attach.h. Times are those of run_clock.h.
 */
#pragma once

#include "spank/server/base/server.h"

struct hold_timer {
	int socket;	   /* -1 if there is none, or no longer */
	int64_t until;	   /* NEVER while the task decides */
	int untold_status; /* of the failed task, until the job has been told */
};

struct hold_timer hold_timer_begin(const struct server *server, int hold_socket);

void hold_timer_task_began(const struct hold_timer *timer, const struct server *server);

/* Call it when the socket turns readable. Returns true if a hold begins. */
bool hold_timer_hear(struct hold_timer *timer, struct server *server, int64_t now);

/* An attach step has been asked for, so should stay a while longer. */
void hold_timer_renew(struct hold_timer *timer, const struct server *server, int64_t now);

/* Lets go if that is due and the server is not `in_use`. Returns when to call again. */
int64_t hold_timer_attend(struct hold_timer *timer, const struct server *server, bool in_use,
			  int64_t now);
