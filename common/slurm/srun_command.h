/* The arguments and the environment of the srun that starts a step of ours. */
#pragma once

#include "common/slurm/cluster.h"
#include "common/slurm/launcher_request.h"
#include "common/util/list.h"

#define AUTO_SRUN_COMMAND __attribute__((cleanup(srun_command_free)))

struct srun_command {
	struct list argv, environment;
};

/* `jobs` has the request's job, from cluster_load_job_detail(). */
void srun_command_make(struct srun_command *command, const struct launcher_request *request,
		       const struct jobs *jobs);

void srun_command_free(struct srun_command *command);
