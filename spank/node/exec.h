/* Running a command for each rank of this node, and reporting its output and status. */
#pragma once

#include "spank/job/ranks/ranks.h"
#include "verb.h"

struct exec_plan {
	const struct verb_call *call;
	uint32_t only_rank; /* RANK_NONE for all */
	/* Runs in a child, which leads a process group and has no input. Returns its exit status. */
	int (*run)(const struct verb_call *call, const struct ranks *ranks,
		   const struct ranked_process *rank);
	int64_t time_limit; /* in ms, after which the children are killed; or NEVER */
};

/* It returns when all have ended, and leaves nothing that they started. */
void exec_run(const struct exec_plan *plan);
