/* --log: what a job's server remembers. */
#pragma once

#include "common/slurm/cluster.h"
#include "common/util/error.h"
#include "helper/find/lookup.h"

/* Returns escaped lines for the caller to free, or NULL with `err` filled in. */
char *log_fetch(const struct outcome *found, const struct cluster *cluster, const char *elsewhere,
		struct error *err);

/* The same, from a connection that was opened for it. */
char *log_read(int fd, struct error *err);
