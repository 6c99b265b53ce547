/* Finding the place that was asked for in a job: its container, a step, a rank, or all its ranks. */
#pragma once

#include "helper/find/wait.h"

struct place_request {
	const struct specifier *job;
	const struct cluster *cluster;
	const char *elsewhere; /* the cluster's name, unless it is this host's own */
	bool on_all_ranks;
	bool has_its_ranks; /* so no rank that is absent is waited for */
};

/* Without a `waiter`, it waits only briefly and prints nothing. The last attempt stays in
 * `outcome`. */
void place_wait(struct outcome *outcome, const struct place_request *request,
		struct waiter *waiter);
