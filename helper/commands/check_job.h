/* The checks of one job: its port, and what its server finds in the container. */
#pragma once

#include <stdbool.h>

#include "common/slurm/cluster.h"
#include "helper/commands/check.h"
#include "helper/find/lookup.h"

void check_job(struct check *check, const struct outcome *found, struct purpose place,
	       const struct cluster *cluster, const char *elsewhere, bool munge_works);
