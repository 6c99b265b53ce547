/* The checks that need no job: plugin, MUNGE, controller and keys. They make no key. */
#pragma once

#include <stdbool.h>

#include "check.h"
#include "common/slurm/cluster.h"

struct site {
	bool munge_works, controller_answers;
};

struct site check_site(struct check *check, const struct cluster *cluster);
