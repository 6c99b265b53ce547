/* Where a connection's runner lives: in the sessions' step if Slurm gives one that will do. */
#pragma once

#include "common/proto/target.h"
#include "common/util/error.h"
#include "spank/server/base/server.h"

struct runner {
	int channel;		  /* that of common/proto/runner.h; -1 if there is none */
	int memory_events;	  /* of its step, for oom_kills(); may be -1 */
	struct error no_own_step; /* if it shares the task's step: why, and what that means */
};

/* Starts one for sessions that land at `target`. On -1 there is none. */
int runner_choice_start(struct runner *runner, const struct server *server,
			const struct target *target, struct error *err);

/* Tries that, and writes the outcome as a finding of `devssh check`. */
void runner_choice_report(const struct server *server, const struct target *target, int out);
