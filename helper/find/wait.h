/* Looking again until a server turns up. The last attempt stays in `outcome`. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "helper/base/progress.h"
#include "lookup.h"

/* The clock of a long wait: its time limit, pauses that grow, and the progress line. */
struct waiter {
	uint32_t limit_seconds; /* 0 for none */
	int64_t began, deadline, pause;
	bool ends_with_stdin; /* it is the stream of an SSH client */
	struct progress progress;
};

void waiter_begin(struct waiter *waiter, uint32_t limit_seconds);
void waiter_end(struct waiter *waiter);

/* One lookup, which a silent controller cannot make run far past the time limit. */
void waiter_look(const struct waiter *waiter, struct outcome *outcome,
		 const struct specifier *specifier);

/*
 * Shows why `outcome` is not the end, and sleeps, for at most `longest` ms. Once the time is up, or
 * nobody reads our stdout, it returns false, and `outcome` says so.
 */
bool waiter_pause(struct waiter *waiter, struct outcome *outcome, int64_t longest);

/* Prints a line above the progress line. */
void waiter_note(struct waiter *waiter, const char *format, ...) PRINTF_LIKE(2, 3);

/* Waits with no progress line, and only while a server is likely to come soon. */
void wait_briefly(struct outcome *outcome, const struct specifier *specifier);

/* Waits while a server can still come, and `waiter` has time. */
void wait_patiently(struct outcome *outcome, const struct specifier *specifier,
		    struct waiter *waiter);
