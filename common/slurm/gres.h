/* The devices that a job has on its nodes, from Slurm's description of them. No system calls. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The most kinds of device that one job may have on one node. Any more are left out. */
#define GRES_KINDS_MAX 32

struct gres {
	struct gres_kind {
		char name[128]; /* NAME[:TYPE] */
		uint32_t count;
	} kinds[GRES_KINDS_MAX];
	uint64_t gpus; /* a set, as in gpus.h */
};

/*
 * `detail` is as in "gpu:a100:2(IDX:0,3),gpu:v100:1(IDX:1),nic(CNT:1)". What has no index is no
 * device, and is left out. So is a type that is not in `asked`, the job's own request, since Slurm
 * before 23.02.3 refuses it in a step.
 */
struct gres gres_parse(const char *detail, const char *asked);

/* Lowers each count to what `other`, of another node, has too. */
void gres_keep_common(struct gres *gres, const struct gres *other);

/* How many GPUs the counts ask for. */
uint32_t gres_count_gpus(const struct gres *gres);

/* The counts as --gres takes them, for the caller to free; NULL if there are none. */
char *gres_option(const struct gres *gres, bool with_gpus);
