/* Which of the caller's jobs a specifier means. It asks the controller nothing. */
#pragma once

#include <stdbool.h>

#include "common/slurm/cluster.h"
#include "common/slurm/job.h"
#include "common/util/error.h"
#include "helper/base/status.h"
#include "specifier.h"

/* True if a job fits by its id, so that no name can beat it. */
bool choice_has_id(const struct jobs *jobs, const struct specifier *specifier);

bool choice_fits(const struct jobs *jobs, const struct specifier *specifier);

/*
 * Returns STATUS_OK with the one job that fits best, be it running or not; its strings stay those
 * of `jobs`. Any other status comes with `err`, and leaves `chosen` untouched.
 */
enum status choice_make(struct job *chosen, const struct jobs *jobs,
			const struct specifier *specifier, struct error *err);
