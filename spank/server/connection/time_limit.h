/*
 * Warning a connection's terminals of the job's time limit. The controller is asked only when a
 * terminal opens, and when a warning is due, since the limit may have moved.
 */
#pragma once

#include <stdint.h>

/* Starts out as { 0 }. By clock_now(). */
struct time_limit {
	int64_t ends;	     /* 0 if there is none, or none is known */
	int64_t warning_due; /* 0 if none is */
};

/* Returns the seconds that are left, or -1. */
int64_t time_limit_learn(struct time_limit *limit, uint32_t job);

void time_limit_attend(struct time_limit *limit, uint32_t job);
