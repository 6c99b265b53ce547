/* The checks of one job: its port, what its server finds in the container, and a login. */
#pragma once

#include <stdbool.h>

#include "check.h"
#include "common/slurm/cluster.h"
#include "helper/find/lookup.h"

void check_job(struct check *check, const struct outcome *found, const struct cluster *cluster,
	       const char *elsewhere, bool munge_works);
