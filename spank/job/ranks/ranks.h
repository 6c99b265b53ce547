/* The job's processes on this node, and which of them are ranks. */
#pragma once

#include "common/util/error.h"
#include "launchers.h"
#include "spank/job/process/job_context.h"
#include "spank/job/process/job_processes.h"

#define AUTO_RANKS AUTO_FREE

struct ranks {
	struct ranked_process {
		struct job_process member;
		uint32_t rank;	/* RANK_NONE if it is none */
		uint32_t world; /* how many ranks its launcher started; RANK_NONE if not known */
		enum numbered_by by;
		bool is_unknown; /* it is a task whose environment does not tell its number */
		/* Not 0 if it has failed and is held. `member` is then its server, with its name. */
		uint16_t held_port;
	} * items; /* each step's oldest first, and then its held ones; none of devssh's own */
	size_t count;
};
BEGINS_WITH_ITEMS(struct ranks);

/*
 * Only `step` has ranks. With STEP_NONE, each of the numbered steps has, and so has a launcher in
 * the job's script: mpirun starts its own node's ranks there, and the others in a step.
 */
struct ranks ranks_list(const struct job_context *job, uint32_t step);

/*
 * The process beside which a session for that rank stands: itself or, if it has started a
 * container, that one's first program. Returns -1 if that cannot be told, or the rank is held.
 */
int ranks_find_program(struct job_process *program, const struct job_process *rank,
		       struct error *err);

/* The same, but it goes on through scripts and wrappers, to the process that $DEVSSH_PID names. */
int ranks_running_program(struct process *program, const struct job_process *rank,
			  struct error *err);
