/*
 * Every call into libslurm, and every difference between its releases. guard.h bounds each call.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/util/error.h"
#include "gres.h"
#include "job.h"
#include "step.h"

#define AUTO_JOBS __attribute__((cleanup(cluster_free_jobs)))
#define AUTO_STEPS __attribute__((cleanup(cluster_free_steps)))
#define AUTO_NODES __attribute__((cleanup(cluster_free_nodes)))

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

struct nodes {
	void *answer;
};

/* Call it first. It reads slurm.conf, once in a process; libslurm exits if it cannot. */
void cluster_open(struct cluster *cluster);

/* Whether this build is for that release of Slurm, or a later one. */
bool cluster_is_since(int year, int month);

/* Turns all later calls to another cluster, as `squeue -M` does. */
int cluster_switch(struct cluster *cluster, const char *name, struct error *err);
bool cluster_is_switched(void);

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
struct gres cluster_gres_on(const struct job *job, const char *node);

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

/* MaxStepCount; and how many the job has started, or failing that how many it must have. */
uint32_t cluster_step_limit(void);
int cluster_count_used_steps(uint32_t *used, const struct job *job, struct error *err);

/*
 * Adds, as NAME=VALUE, those of the batch script's variables that a step writes over. `of_step` is
 * the environment of one.
 */
int cluster_script_variables(struct list *variables, uint32_t job, const struct list *of_step,
			     struct error *err);

/* Sets `script` to the job's batch script. The caller frees it, even after a failure. */
int cluster_load_script(char **script, uint32_t job, struct error *err);

/* Neither touches any other task of an array. */
int cluster_set_comment(uint32_t job, const char *comment, struct error *err);
int cluster_cancel(const struct job *job, struct error *err);

/* One node, or all if `only` is NULL. None if the controller will not tell (PrivateData=nodes). */
void cluster_load_nodes(struct nodes *nodes, const char *only);
void cluster_free_nodes(struct nodes *nodes);

/* The node's NodeAddr, which points into `nodes`; empty if it is not known. */
const char *cluster_node_address(const struct nodes *nodes, const char *node);

/* These take a list of nodes as Slurm writes it: gpu[01-04]. */
bool cluster_lists_node(const char *nodes, const char *node);
size_t cluster_count_nodes(const char *nodes);
bool cluster_first_node(char *out, size_t size, const char *nodes);
void cluster_list_nodes(struct list *names, const char *nodes);
