/*
 * Starts every step of devssh's own, with srun, beside whatever the job already runs.
 *
 * Slurm keeps the worst status of any step as the job's DerivedExitCode, and sends every step the
 * job's signals. So a step is never killed, and its task must:
 *   - block every signal that it can, and exit with 0 whatever happens;
 *   - report a failure as a line on stderr that starts with "devssh: ";
 *   - end by itself: a short step's task at the end of its stdin, and a long-lived step's when it
 *     is no longer used. The end of a long-lived step's stdin may only mean that srun has died.
 *
 * The caller has called cluster_open(), and cluster_switch() for another cluster.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/util/error.h"
#include "common/util/timeouts.h"
#include "common/util/worker.h"
#include "request.h"

/* The longest that launcher_start() takes while the controller answers. */
#define LAUNCHER_START_MS 8000

struct launcher_line {
	char text[1100];
};

struct launcher {
	struct worker parent;	   /* srun's, and a child of the caller; see srun_parent.h */
	int stream;		   /* a socket: the tasks' stdin and stdout */
	int errors;		   /* a file in memory: the stderr of srun and the tasks */
	struct launcher_line line; /* from launcher_await(), less its newline */
	bool is_to_outlive_srun;
};

/* Returns once srun runs; or -1 with `err` filled in, and then no step was spent. */
int launcher_start(struct launcher *launcher, const struct launcher_request *request,
		   struct error *err);

/*
 * Reads up to the first line that starts with `prefix`, since a site's TaskProlog may print before
 * it, and no further. If that line does not come by `deadline`, it returns launcher_give_up().
 */
int launcher_await(struct launcher *launcher, const char *prefix, int64_t deadline,
		   struct error *err);

/* Ends the tasks' input, drops what they still write, waits for srun, and closes `launcher`. */
void launcher_finish(struct launcher *launcher);

/*
 * The same for a step that has failed or hangs, but it waits only a moment; an srun that still runs
 * then is left to end by itself. Returns -1, with the cause in `err`.
 */
int launcher_give_up(struct launcher *launcher, struct error *err);

/* Sets `err` to why a node was left out, and returns -1. */
int launcher_explain_left_out(struct error *err);
