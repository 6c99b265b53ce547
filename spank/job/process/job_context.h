/*
 * A job, as one of devssh's processes on one of its nodes knows it. A server fills in all of it.
 * devssh-node and the runner follow no task, so they leave the last group empty.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/auth/owner.h"
#include "common/proto/target.h"
#include "common/slurm/cluster.h"
#include "common/slurm/place_option.h"
#include "common/slurm/settings.h"

struct task {
	uint32_t number; /* its SLURM_PROCID; only task 0's server opens a port at once */
	pid_t pid;
	int ended;	/* turns readable when slurmstepd reports its end */
	int process;	/* a pidfd, or -1: under --wait-for-children, that report waits for us */
	int exec_watch; /* turns readable when it execs; -1 once it has been seen */
	struct target target;
};

struct job_context {
	uint32_t id;
	const char *node;
	struct owner owner;
	struct cluster cluster;
	struct settings settings;
	int environment;  /* a list: the job's variables, before any container changed them */
	int last_program; /* the record of running_program.c, or -1 */
	int last_ranks;	  /* the notes of held.c, in a server and its watcher */
	int library;	  /* held open, so that an upgrade cannot pair us with another release's */

	uint32_t step;
	struct task task;
	bool attach;			  /* the step is an attach step */
	enum place_option place;	  /* of this step's --devssh-place */
	uint32_t idle;			  /* seconds; 0 for never */
	uint32_t hold;			  /* seconds; 0 for none */
	bool is_holding;		  /* the task has failed, and is held */
	struct evidence_record *evidence; /* in memory that all the server's forks share */
};
