/* The step that a caller of launcher.h wants. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/slurm/gpus.h"
#include "common/util/list.h"

enum launcher_gpus {
	LAUNCHER_NO_GPUS,
	LAUNCHER_ALL_GPUS,   /* all that the job has on each node */
	LAUNCHER_THESE_GPUS, /* on one node. Any task but SLURM_LOCALID 0 must exit at once. */
};

struct launcher_request {
	uint32_t job;		/* of a heterogeneous job, the component's own id */
	const char *nodes;	/* as Slurm lists them; each gets one task */
	struct list *left_out;	/* gets those whose slurmd is silent; if NULL, all are needed */
	const char *name;	/* one of step.h's */
	const char *verb;	/* of the task, which is devssh-node; see common/proto/node.h */
	const char *ranks_step; /* its STEP; NULL for each of the numbered steps */
	char *const *words;	/* its WORDs; may be NULL */
	enum launcher_gpus gpus;
	struct gpus these; /* Slurm may give others, so the task must check */
	bool unbuffered;   /* else Slurm keeps lines whole */
	bool long_lived;   /* once launcher_await() has a line, it outlives its srun */
};
