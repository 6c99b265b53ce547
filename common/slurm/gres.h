/* The devices that a job has on its nodes, from Slurm's description of them. No system calls. */
#pragma once

#include <stdint.h>

#include "common/util/list.h"

struct gres {
	struct list counts; /* NAME[:TYPE]=COUNT, for each kind of device */
	uint64_t gpus;	    /* a set, as in gpus.h */
};

#define AUTO_GRES __attribute__((cleanup(gres_free)))

/*
 * `detail` is as in "gpu:a100:2(IDX:0,3),gpu:v100:1(IDX:1),nic(CNT:1)". What has no index is no
 * device, and is left out. So is a type that is not in `asked`, the job's own request, since Slurm
 * before 23.02.3 refuses it in a step.
 */
struct gres gres_parse(const char *detail, const char *asked);

void gres_free(struct gres *gres);

/* Lowers each count to what `other`, of another node, has too. */
void gres_keep_common(struct gres *gres, const struct gres *other);

/* Takes the GPUs out of the counts. */
void gres_drop_gpus(struct gres *gres);

/* How many GPUs the counts ask for. */
uint32_t gres_count_gpus(const struct gres *gres);

/* The counts as --gres takes them, for the caller to free; empty if there are none. */
char *gres_option(const struct gres *gres);
