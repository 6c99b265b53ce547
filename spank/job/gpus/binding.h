/*
 * Which GPUs Slurm gave a task, from the environment with which it started it. No system calls.
 *
 * Slurm names a step's GPUs in SLURM_STEP_GPUS. But where it binds each task to some of them, that
 * holds the step's first ones for every task. The rest follows from the rule of the binding.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/slurm/gpus.h"
#include "common/util/list.h"

struct binding_facts {
	const struct list *environment;
	uint32_t step;
	struct gpus of_job;	    /* on this node; need not be known */
	bool has_topology;	    /* gres.conf lets Slurm prefer the GPUs near a task's CPUs */
	bool per_task_follows_cpus; /* --gpus-per-task does so too, as it does after Slurm 22.05 */
};

/* Not known where the facts leave it open. */
struct gpus binding_gpus(const struct binding_facts *facts);

/* How many GPUs the task has; 0 if its environment does not say. */
unsigned int binding_count(const struct list *environment);
