/* The checks that need no job: plugin, MUNGE, controller and keys. They make no key. */
#pragma once

#include "check.h"
#include "common/slurm/cluster.h"

void check_site(struct check *check, const struct cluster *cluster);
