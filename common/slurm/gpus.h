/* Some of a node's GPUs. In a set, bit N stands for the GPU that Slurm gives index N. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/util/list.h"

#define GPUS_MAX 64

/* The launcher tells a task on one node which GPUs its job has there, as a list. */
#define JOB_GPUS_VARIABLE "SLURM_DEVSSH_JOB_GPUS"

/* The GPUs that a task can open. It has no pointers or padding, so it may be sent in a packet. */
struct gpus {
	uint64_t devices;
	uint64_t hidden; /* of all the node's: those whose device files its container lacks */
	uint64_t known;	 /* 1 or 0; if 0, `devices` is empty, and the next two name the task */
	uint32_t step, local_id;
};

struct gpus_text {
	char text[3 * GPUS_MAX];
};

/* True if both are known to be the same devices, whatever hides them. */
bool gpus_are_same(struct gpus one, struct gpus other);

/* Reads a list such as 0,2-3, which may be empty. Returns what follows it, or NULL. */
const char *gpus_scan(const char *text, uint64_t *set);

/* As in 0,2,3. */
struct gpus_text gpus_text(uint64_t set);

unsigned int gpus_count(uint64_t set);

/* The set of 0 to count - 1. */
uint64_t gpus_first(uint64_t count);

/* The members of `set` that stand at `positions`, where its lowest is at 0; and the reverse. */
uint64_t gpus_at(uint64_t set, uint64_t positions);
uint64_t gpus_positions(uint64_t set, uint64_t members);

/*
 * A label, made from a task's environment, that two tasks share only if they have the same GPUs. It
 * stays the same when more is learnt of those GPUs. It is empty for a task with none.
 */
struct gpus_text gpus_label(const struct list *environment);
