/*
 * Makes GPU N beside a program that program's GPU N. Under ConstrainDevices, CUDA numbers the
 * devices that a process can open, so a copy of CUDA_VISIBLE_DEVICES means another GPU in another
 * cgroup. Call these on the host, in a child of devsshd or of devssh-node. They may wait a few
 * seconds for the controller.
 */
#pragma once

#include <stdbool.h>

#include "common/slurm/gpus.h"
#include "common/util/list.h"
#include "spank/job/process/job_context.h"

/* Those that the target's program can open. A site that constrains no devices has none to tell. */
struct gpus gpus_of_target(const struct job_context *job, const struct target *target);

/* True if the calling process can open exactly those. */
bool gpus_are_ours(const struct job_context *job, struct gpus gpus);

/*
 * `environment` is that of a program that has `wanted`, and is to run in the caller's cgroup.
 * Rewrites it to select the same GPUs; or else to select none, with a line on `errors` that says so.
 */
void gpus_select(const struct job_context *job, struct list *environment, struct gpus wanted,
		 int errors);
