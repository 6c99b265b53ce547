/* Which of the caller's jobs a specifier means. It asks the controller nothing. */
#pragma once

#include "common/cluster.h"
#include "common/error.h"
#include "common/job.h"
#include "helper/specifier.h"
#include "helper/status.h"

/*
 * Returns STATUS_OK with the one job that fits best, be it running or not; its strings stay those
 * of `jobs`. Any other status comes with `err`, and leaves `chosen` untouched.
 */
enum status choice_make(struct job *chosen, const struct jobs *jobs,
			const struct specifier *specifier, struct error *err);
