/*
 * The time in which the job has run. A suspension freezes us with no notice, so while anything is
 * due the server wakes each second, and counts only the sleeps that ended on time.
 */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* Starts out as { 0 }. */
struct run_clock {
	int64_t now;	 /* in milliseconds */
	int64_t read_at; /* by clock_now() */
};

void run_clock_advance(struct run_clock *clock, pid_t task);

/* When to wake, by clock_now(), for something that is due at `due` of this clock. */
int64_t run_clock_wake(const struct run_clock *clock, int64_t due);
