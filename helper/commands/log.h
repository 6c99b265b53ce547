/* --log: what a job's server remembers. */
#pragma once

#include "common/slurm/cluster.h"
#include "common/util/error.h"
#include "helper/find/lookup.h"

/* Returns escaped lines for the caller to free, or NULL with `err` filled in. */
char *log_fetch(const struct outcome *found, const struct cluster *cluster, const char *elsewhere,
		struct error *err);
