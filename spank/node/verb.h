/* What each verb of devssh-node is given. common/proto/node.h describes the command line. */
#pragma once

#include <stdint.h>

#include "common/util/error.h"
#include "spank/job/process/job_context.h"

struct verb_call {
	struct job_context job;
	uint32_t step;	    /* as for ranks_list() */
	char *const *words; /* those after the "--" */
};
