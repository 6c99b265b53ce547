/* How each launcher numbers its processes: by variables in their environments. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "spank/job/process/processes.h"

/* A launcher may run under one that comes before it here, and its numbers then count. */
enum numbered_by { BY_SRUN, BY_OPEN_MPI, BY_HYDRA, BY_TORCH, BY_LIGHTNING, BY_COUNT };

/* Each is RANK_NONE if it is not known. */
struct rank_number {
	uint32_t rank;
	uint32_t local_rank; /* among those on its node */
	uint32_t world;	     /* how many ranks there are */
	enum numbered_by by;
};

struct rank_facts {
	struct rank_number numbers[BY_COUNT]; /* for Lightning, `rank` is its node's number */
	uint32_t nodes;			      /* of its job */
	char node[256];			      /* as its environment has it; may be empty */
};

/* No system calls. */
struct rank_facts launchers_parse(const struct list *environment);

struct rank_facts launchers_read(pid_t pid);
