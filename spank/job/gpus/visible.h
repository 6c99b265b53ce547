/*
 * CUDA_VISIBLE_DEVICES and its kin. They number the devices that a process can open, so one value
 * means other GPUs in another cgroup. No system calls.
 */
#pragma once

#include <stdbool.h>

#include "common/slurm/gpus.h"
#include "common/util/list.h"

/* AMD's other variables number what its first has left, so they need no change. */
enum gpu_maker { GPU_MAKER_AMD, GPU_MAKER_OTHER };

/*
 * Rewrites the variables of a program that can open `its`, for one that can open `ours`. Returns
 * false, and selects no GPU, if no values give the same GPUs in the same order.
 */
bool visible_translate(struct list *environment, struct gpus its, struct gpus ours,
		       enum gpu_maker maker);

/* Whether the variables suit a program that can open only `count` GPUs. */
bool visible_is_within(const struct list *environment, unsigned int count);
