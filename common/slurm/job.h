/* A job as devssh sees it, whatever Slurm's release. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/util/list.h"

#define JOB_NO_PART UINT32_MAX
#define JOB_TIMED_OUT "it reached its time limit"

/* In rising order of how well a job answers to its name. */
enum job_phase { PHASE_ENDED, PHASE_QUEUED, PHASE_SUSPENDED, PHASE_STARTING, PHASE_RUNNING };

/* What a job is booked under; empty where it has none. */
struct job_booking {
	const char *account, *partition, *qos, *reservation, *wckey;
};

/* No string is NULL. */
struct job {
	uint32_t id;
	uint32_t array_id, array_task; /* 0 if it is no array; JOB_NO_PART for the queued rest */
	uint32_t het_id, het_offset;   /* 0 if it is not heterogeneous */
	uint32_t restarts;
	enum job_phase phase;
	bool has_step_manager;	  /* its first node keeps its steps, in the controller's place */
	int64_t age;		  /* seconds since it started, by the controller's clock */
	int64_t since_end;	  /* seconds, likewise, once it has ended */
	int64_t seconds_left;	  /* until its time limit; -1 if it has none */
	const char *base_state;	  /* how it ended, even while `state` says COMPLETING */
	const char *queued_tasks; /* of an array: "2-5,9" */
	const char *name, *comment, *state, *reason;
	const char *nodes, *batch_node;
	const char *directory, *output, *errors; /* as sbatch was given them */
	struct job_booking booking;
	const void *record; /* libslurm's own */
};

struct job_label {
	char text[96];
};

/* The id that users know it by: 123, 123_4, 123_[5-9] or 123+1. */
struct job_label job_label(const struct job *job);

/* The id that sbatch printed for it: that of its whole array or heterogeneous job. */
uint32_t job_submitted_as(const struct job *job);

/* Adds the booking as srun options. They change nothing in a step, but a cli_filter may demand
 * them. */
void job_add_booking(struct list *argv, const struct job_booking *booking);
