/* Looking again until a job is ready. The last attempt stays in `outcome`. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "helper/base/progress.h"
#include "lookup.h"

/* As { 0 } it is a brief wait, which prints nothing, and is only for what is likely to come soon. */
struct waiter {
	bool is_patient;
	uint32_t limit_seconds; /* 0 for none */
	int64_t began, deadline, pause;
	bool ends_with_stdin; /* it is the stream of an SSH client */
	struct progress progress;
};

/* Makes it a patient wait, with a progress line. */
void waiter_begin(struct waiter *waiter, uint32_t limit_seconds);
void waiter_end(struct waiter *waiter);

/* One lookup. If the wait is patient, a silent controller is a finding, within the time limit. */
void waiter_look(const struct waiter *waiter, struct outcome *outcome,
		 const struct specifier *specifier);

/*
 * Shows why `outcome` is not the end, and sleeps, for at most `longest` ms. Once the time is up, or
 * nobody reads our stdout, it returns false, and `outcome` says so.
 */
bool waiter_pause(struct waiter *waiter, struct outcome *outcome, int64_t longest);

/* Prints a line above the progress line. */
void waiter_note(struct waiter *waiter, const char *format, ...) PRINTF_LIKE(2, 3);

/*
 * Waits for the job, for its server, and then until `has_place`, which may be NULL, returns true.
 * On false, that function has put what is lacking in the outcome's message.
 */
void wait_for_job(struct outcome *outcome, const struct specifier *specifier, struct waiter *waiter,
		  bool (*has_place)(void *context), void *context);
