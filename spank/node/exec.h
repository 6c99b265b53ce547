/* Running a command for each rank of this node, and reporting its output and status. */
#pragma once

#include "spank/job/process/job_context.h"
#include "spank/job/ranks/ranks.h"

struct exec_plan {
	const struct job_context *job;
	const struct ranks *ranks;
	uint32_t only_rank; /* RANK_NONE for all */
	char *const *words;
	/* Returns a child that writes to those two descriptors, or -1. */
	pid_t (*start)(const struct exec_plan *plan, const struct ranked_process *rank, int output,
		       int errors);
	int64_t time_limit; /* in ms, after which the children are killed; or NEVER */
};

/* It returns when all have ended, and leaves nothing that they started. */
void exec_run(const struct exec_plan *plan);

/* The verb `exec`: runs the user's command beside each rank. */
int exec_on_ranks(struct job_context *job, uint32_t step, char *const *command, struct error *err);
