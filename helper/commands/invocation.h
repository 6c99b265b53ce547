/* One run of a command: what was typed, the cluster that it means, and the job that it names. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "common/slurm/cluster.h"
#include "common/util/error.h"
#include "helper/base/status.h"
#include "helper/connect/route.h"
#include "helper/find/lookup.h"
#include "helper/submit/submit.h"

enum option_id {
	OPTION_NONE,
	/* Every command takes these three. */
	OPTION_HELP,
	OPTION_VERSION,
	OPTION_CLUSTERS,
	OPTION_SUFFIX,
	OPTION_WAIT,
	OPTION_SUBMIT,
	OPTION_JSON,
	OPTION_NAMES,
	OPTION_NATIVE,
	OPTION_NODE,
	OPTION_STEP,
	OPTION_HOST,
	OPTION_PASS_FD,
	OPTION_ALL,
	OPTION_TTY,
	OPTION_DIRECTORY,
	OPTION_POWERSHELL,
	OPTION_NAME,
	OPTION_COUNT
};

/* Its strings point into the arguments. */
struct options {
	const char *given[OPTION_COUNT]; /* each option's value, or ""; NULL if it was not given */
	struct specifier job;		 /* its text is empty if none was given */
	const char *value;		 /* LOGIN, or the value of the flag; may be NULL */
	char *const *command;		 /* the words after --; may be NULL */
	uint32_t wait_seconds;		 /* 0 for no limit */
};

struct invocation {
	bool is_resolver;
	struct options options;
	struct cluster cluster; /* the one that is being asked */
	FILE *out; /* in memory; it goes to stdout when the command returns, even with a failure */
	bool is_first_hop; /* our stdin comes from the ssh of a laptop */
	struct submit_request submission;
	struct outcome found;
};

/* What a command does about the user's jobs as a whole. */
enum job_use {
	JOBS_FINDS_ONE,
	JOBS_LISTS,  /* it follows SLURM_CLUSTERS with no JOB too, as squeue does */
	JOBS_STARTS, /* it submits the saved script that JOB names */
};

/* It reads the script to submit too, whose #SBATCH lines may name the cluster. */
int invocation_open_cluster(struct invocation *call, enum job_use use, struct error *err);

/* These three are true if the job in `found` runs. If not, `found` has the exit status. */
bool invocation_job_runs(const struct invocation *call, struct error *err);

/* For a command that only looks: it starts no server, and waits for no place. */
bool invocation_find_job(struct invocation *call, struct error *err);

/* For a command that enters the job: it submits and waits as the options say. */
bool invocation_find_place(struct invocation *call, struct error *err);

/* Returns a connection to that place's server, or -1 with `err` and `found.status` filled in. */
int invocation_open_route(struct invocation *call, struct route *route, struct error *err);

/* After a connection has failed: whether a saved script's job has ended. If so, `err` says why. */
bool invocation_script_has_ended(const struct invocation *call, struct error *err);

/* Writes `text` to `out`, and frees it. NULL is a failure, for which the caller has an error. */
enum status invocation_print(struct invocation *call, char *text);
