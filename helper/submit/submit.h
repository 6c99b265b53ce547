/*
 * Submitting a job unless one of its name is live. Callers that race take turns by a lock in the
 * home directory. Where that fails, or does not span login nodes, all but the oldest job withdraw.
 */
#pragma once

#include <stdbool.h>

#include "attempts.h"
#include "common/slurm/cluster.h"
#include "helper/find/wait.h"
#include "script_file.h"

struct submit_request {
	struct script_file script; /* its path is NULL if nothing is to be submitted */
	bool is_saved;		   /* it is one of saved_scripts.h, which gives `saved_job` */
	struct specifier saved_job;
	struct attempts *attempts; /* NULL unless the caller may be an editor that reconnects */
	struct cluster *cluster;   /* being asked; switched, if the site sends the job to another */
	bool names_cluster;	   /* sbatch must be told, or the job might go to another */
};

/*
 * `job` comes in as a name, and goes out as what to wait for. On false, `outcome` has the status
 * and the message.
 */
bool submit_if_absent(struct outcome *outcome, struct specifier *job,
		      const struct submit_request *request, struct waiter *waiter);
