/* Finding the containers among a job's processes. */
#pragma once

#include "common/auth/hello.h"
#include "common/slurm/signs.h"
#include "spank/job/process/job_context.h"
#include "spank/job/process/job_processes.h"

#define FOUND_MAX 16

struct found {
	/* For each container, its first program. A step counts once, however many tasks it has. */
	struct job_process containers[FOUND_MAX];
	size_t count;
	struct job_process unknown; /* may be in a container, or about to be; pid 0 if none */
	struct job_process on_host; /* the first program of another step than ours; pid 0 if none */
	struct job_process latest_task; /* the first of the latest srun on the host; pid 0 if none */
	uint32_t steps[FOUND_MAX];	/* that have a process on the host */
	size_t step_count;
	struct sign variable;	     /* in the environment of a step's first program */
	bool has_srun_for_container; /* whose step may be on its way, or on another node */
};

/* Looks at the one step that `purpose` names, or else at all. */
struct found find_containers(const struct job_context *job, struct purpose purpose);
