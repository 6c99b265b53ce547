/* Finding the place that was asked for in a job: its container, a step, a rank, or all its ranks. */
#pragma once

#include "helper/find/wait.h"

struct place_request {
	const struct specifier *job;
	bool on_all_ranks;
	bool waits_for_absent; /* ranks and steps; only with a patient waiter */
};

/* The last attempt stays in `outcome`. */
void place_wait(struct outcome *outcome, const struct place_request *request,
		struct waiter *waiter);
