/*
 * Submitting a job unless one of its name is live. Callers that race take turns by a lock in the
 * home directory. Where that fails, or does not span login nodes, all but the oldest job withdraw.
 */
#pragma once

#include <stdbool.h>

#include "helper/find/lookup.h"
#include "helper/find/specifier.h"
#include "helper/find/wait.h"

/*
 * `job` comes in as a name, and goes out as what to wait for. On false, `outcome` has the status
 * and the message.
 */
bool submit_if_absent(struct outcome *outcome, struct specifier *job, const char *script,
		      const char *cluster, struct waiter *waiter);
