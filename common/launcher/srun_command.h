/* The arguments and the environment of the srun that starts a step of ours. No system calls. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/slurm/gres.h"
#include "common/slurm/job.h"
#include "common/util/list.h"
#include "request.h"

#define AUTO_SRUN_COMMAND __attribute__((cleanup(srun_command_free)))

struct srun_facts {
	const struct job *job;
	struct gres common; /* what the job has on every one of its nodes */
	uint32_t most_gpus; /* on any of them */
	bool has_node;
	size_t node_count;	  /* of the request */
	uint64_t gpus_on_node;	  /* the job's, if that is one node */
	bool must_take_nothing;	  /* whatever the step took, the job's own steps would lack */
	bool knows_oom_kill_step; /* srun has that option */
	char *const *environment;
};

struct srun_command {
	struct list argv, environment;
};

/* Fills in `common`, `most_gpus` and `has_node`. Call it for each node of the job. */
void srun_facts_add_node(struct srun_facts *facts, const struct gres *gres);

struct srun_command srun_command_make(const struct launcher_request *request,
				      const struct srun_facts *facts);

void srun_command_free(struct srun_command *command);
