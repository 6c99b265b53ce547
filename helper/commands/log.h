/* --log: what a job's server remembers. */
#pragma once

#include "common/cluster.h"
#include "common/error.h"
#include "helper/lookup.h"

/* Returns escaped lines for the caller to free, or NULL with `err` filled in. */
char *server_log_fetch(const struct outcome *found, const struct cluster *cluster,
		       const char *elsewhere, struct error *err);
