/*
 * Submitting a job unless one of its name is live. Callers that race take turns by a lock in the
 * home directory. Where that fails, or does not span login nodes, all but the oldest job withdraw.
 */
#pragma once

#include <stdbool.h>

#include "common/slurm/cluster.h"
#include "helper/find/lookup.h"
#include "helper/find/specifier.h"
#include "helper/find/wait.h"

/* The cluster that is being asked. */
struct submit_target {
	struct cluster *cluster; /* switched, if the site sends the job to another */
	bool by_name;		 /* sbatch must be told, or it might go to another */
};

/* The clusters that the script's #SBATCH lines name, for the caller to free; or NULL. */
char *submit_script_clusters(const char *script);

/*
 * `job` comes in as a name, and goes out as what to wait for. On false, `outcome` has the status
 * and the message.
 */
bool submit_if_absent(struct outcome *outcome, struct specifier *job, const char *script,
		      struct submit_target target, struct waiter *waiter);
