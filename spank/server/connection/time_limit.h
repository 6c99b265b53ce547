/*
 * The time limit that will end a connection's sessions: the job's, or that of the server's step or
 * of the step beside which they are. A limit may move, so the controller is asked when a terminal
 * opens, when a warning is due, and when a step's time is up.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "spank/server/base/server.h"

/* Times are by clock_now(), or NEVER. */
struct time_limit {
	int64_t ends; /* also NEVER while no limit is known */
	int64_t warning_due, question_due;
	uint32_t step;	       /* beside which the sessions are */
	uint32_t limited_step; /* whose own limit comes before the job's; else STEP_NONE */
};

/* At the login, with the step beside which it has landed. It asks nothing yet. */
struct time_limit time_limit_begin(const struct server *server, uint32_t step);

/* As a terminal opens. Returns the seconds that are left, or -1. */
int64_t time_limit_learn(struct time_limit *limit, const struct server *server);

void time_limit_attend(struct time_limit *limit, const struct server *server);

/* Whether the time of `limited_step` is up. */
bool time_limit_has_ended_step(const struct time_limit *limit);
