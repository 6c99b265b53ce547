/* The checks of one job: its port, and what its server finds in the container. */
#pragma once

#include <stdbool.h>

#include "common/slurm/cluster.h"
#include "helper/commands/check.h"
#include "helper/find/lookup.h"
#include "helper/options.h"

void check_job(struct check *check, const struct outcome *found, const struct options *options,
	       const struct cluster *cluster, bool munge_works);
