/*
 * The time limit that will end a connection's sessions: the job's, or that of the server's step or
 * of the step beside which they are. A limit may move, so the controller is asked when a terminal
 * opens, when a warning is due, and when a step's time is up.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "spank/server/base/server.h"

/* Starts out as { 0 }. By clock_now(). */
struct time_limit {
	int64_t ends;	       /* 0 if there is none, or none is known */
	int64_t warning_due;   /* 0 if none is */
	int64_t question_due;  /* likewise */
	uint32_t step;	       /* beside which the sessions are */
	bool is_of_step;       /* the limit is a step's own, which comes before the job's */
	uint32_t limited_step; /* that step */
};

/* At the login, with the step beside which it has landed. It asks nothing yet. */
void time_limit_follow(struct time_limit *limit, const struct server *server, uint32_t step);

/* As a terminal opens. Returns the seconds that are left, or -1. */
int64_t time_limit_learn(struct time_limit *limit, const struct server *server);

void time_limit_attend(struct time_limit *limit, const struct server *server);

/* As the sessions end: if a step's time is up, writes that over the reason in `text`. */
void time_limit_explain(const struct time_limit *limit, const struct server *server, char *text,
			size_t size);
