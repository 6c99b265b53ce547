/*
 * A job may start MaxStepCount steps in all, and ours count too. So short steps stop when half of
 * them are used, which leaves the job its own. Long-lived ones, which logins need, stop at three
 * quarters.
 */
#pragma once

#include "common/slurm/job.h"
#include "common/util/error.h"
#include "request.h"

/*
 * Returns 0 if the job can spare a step, or -1 with `err` filled in; neither spends one. `turn` is
 * then -1, or a descriptor to close once srun has its step. Until then this host's other callers
 * wait, or they would all count the same steps as free.
 */
int step_budget_take(int *turn, const struct launcher_request *request, const struct job *job,
		     struct error *err);
