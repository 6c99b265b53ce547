/* Starting devsshd from a task that has not yet exec'd, whose cgroup and identity it inherits. */
#pragma once

#include <slurm/spank.h>

#include "common/util/error.h"
#include "request.h"

/* Returns 0 once devsshd listens, or has itself said why it cannot. */
int launch_server(spank_t spank, const struct request *request, int setting_count, char **settings,
		  struct error *err);
