/*
 * The cluster, its jobs and their steps, from libslurm. Every difference between libslurm's
 * releases is here. guard.h bounds each call.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "cluster_nodes.h"
#include "common/util/error.h"
#include "job.h"
#include "step.h"

#define AUTO_JOBS __attribute__((cleanup(cluster_free_jobs)))
#define AUTO_STEPS __attribute__((cleanup(cluster_free_steps)))

#define EVERY_JOB 0

struct cluster {
	char name[128];
	char controller[280];	/* HOST:PORT of this host's own, as slurm.conf gives it */
	char munge_socket[108]; /* empty for MUNGE's default */
	bool uses_munge;
	bool was_given_conf; /* SLURM_CONF was set before libslurm set it */
};

struct jobs {
	struct job *items;
	size_t count;
	void *answer; /* the controller's, which the strings point into */
};

/* Call it first. It reads slurm.conf, once in a process; libslurm exits if it cannot. */
void cluster_open(struct cluster *cluster);

/* Whether this build is for that release of Slurm, or a later one. */
bool cluster_is_since(int year, int month);

/* Turns all later calls to another cluster, as `squeue -M` does. */
int cluster_switch(struct cluster *cluster, const char *name, struct error *err);

/* That cluster's name, which Slurm's commands must be told; NULL if there was no such turn. */
const char *cluster_elsewhere(void);

/* The path of a file beside slurm.conf, or of plugstack.conf, for the caller to free. */
char *cluster_conf_path(const char *name);
char *cluster_plugstack(void);

/* The caller's own jobs; or the one job with this very id, if the controller still lists it. */
int cluster_load_own_jobs(struct jobs *jobs, struct error *err);
int cluster_load_job(struct jobs *jobs, uint32_t id, struct error *err);

/* The same, but a job that is not listed is an error. */
int cluster_require_job(struct jobs *jobs, uint32_t id, struct error *err);

/* As cluster_load_job(), for a caller in a container, where its uid may not be the owner's. */
int cluster_load_any_job(struct jobs *jobs, uint32_t id, struct error *err);

/* As cluster_load_job(), with what the job has on each node, which cluster_gres_on() then gives. */
int cluster_load_job_detail(struct jobs *jobs, uint32_t id, struct error *err);

/* True if each task of the step is sure to have all the GPUs that the job has on its node. */
bool cluster_step_has_all_gpus(const struct job *job, uint32_t step);

/* The caller's own records that go by this id: one job, a whole array, or a heterogeneous job. */
int cluster_load_family(struct jobs *jobs, uint32_t id, struct error *err);

void cluster_free_jobs(struct jobs *jobs);

/* Why it no longer runs, as in "it was cancelled"; empty if it does. */
struct error cluster_job_ending(const struct job *job);

/* The running steps of one job, or of EVERY_JOB that has no step manager. */
int cluster_load_steps(struct steps *steps, uint32_t job, struct error *err);
void cluster_free_steps(struct steps *steps);

/* Whether Slurm is ending that step for its own time limit. False if that cannot be told. */
bool cluster_step_has_timed_out(uint32_t job, uint32_t step);

/* MaxStepCount. */
uint32_t cluster_step_limit(void);

/* Sets `script` to the job's batch script. The caller frees it, even after a failure. */
int cluster_load_script(char **script, uint32_t job, struct error *err);

/* Each acts on that one job, and on no other task of its array. */
int cluster_set_comment(uint32_t job, const char *comment, struct error *err);
int cluster_cancel(const struct job *job, struct error *err);
