/*
 * Warning a connection's terminals of the job's time limit. The controller is asked only when a
 * terminal opens, and when a warning is due, since the limit may have moved.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "spank/server/base/server.h"

/* Starts out as { 0 }. By clock_now(). */
struct time_limit {
	int64_t ends;	     /* 0 if there is none, or none is known */
	int64_t warning_due; /* 0 if none is */
	uint32_t step;	     /* beside which the sessions are */
	bool is_of_step;     /* the limit is a step's own, which comes before the job's */
};

/* Returns the seconds that are left, or -1. */
int64_t time_limit_learn(struct time_limit *limit, const struct server *server, uint32_t step);

void time_limit_attend(struct time_limit *limit, const struct server *server);
