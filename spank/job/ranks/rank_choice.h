/*
 * Which processes of a step are ranks. It makes no system call: ranks.h does the looking.
 *
 * A rank is a task, numbered by SLURM_PROCID. Where a task is a launcher, whose children have a
 * RANK of their own, those are the ranks instead. What a rank starts is none.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct rank_facts {
	pid_t pid, parent;
	uint32_t procid, rank, local_rank; /* from its environment; RANK_NONE if not there */
};

/* `processes` are oldest first. Fills in a rank, or RANK_NONE, for each. */
void rank_choice_make(uint32_t *ranks, const struct rank_facts *processes, size_t count);
