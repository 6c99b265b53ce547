/* The job's processes on this node, and which of them are ranks. */
#pragma once

#include "common/util/error.h"
#include "spank/job/process/job_context.h"
#include "spank/job/process/job_processes.h"

#define AUTO_RANKS __attribute__((cleanup(ranks_free)))

struct ranks {
	struct ranked_process {
		struct job_process member;
		uint32_t rank;	 /* RANK_NONE if it is none */
		bool is_unknown; /* it is a task whose environment does not tell its number */
	} * items;		 /* oldest first, and none of devssh's own */
	size_t count;
};

/* Only `step` has ranks; or with STEP_NONE, each of the numbered steps. */
struct ranks ranks_list(const struct job_context *job, uint32_t step);
void ranks_free(struct ranks *ranks);

/*
 * The process beside which a session for that rank stands: itself or, if it has started a
 * container, that one's program. Returns -1 if that cannot be told.
 */
int ranks_find_program(struct job_process *program, const struct job_process *rank,
		       struct error *err);
