/* The check that leaves nothing out: a login to the job, with the system's ssh and --connect. */
#pragma once

#include "common/slurm/cluster.h"
#include "helper/commands/check.h"
#include "helper/find/lookup.h"
#include "helper/find/specifier.h"

void check_login(struct check *check, const struct outcome *found, const struct specifier *asked,
		 const struct cluster *cluster);
