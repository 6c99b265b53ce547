/* The job's processes on this node, and which of them are devssh's own. */
#pragma once

#include "own_program.h"
#include "processes.h"

#define AUTO_JOB_PROCESSES AUTO_FREE

struct job_process {
	struct process process; /* first, for process_by_age() */
	uint32_t step;
	enum own_program own; /* which of devssh's executables it runs, if any */
	bool is_below_own;    /* it descends from devsshd or devssh-node, as a session does */
	bool is_in_own_step;  /* devssh started its step */
	bool is_server;	      /* the main process of a devsshd */
	bool is_attach_server;
	uint32_t holds; /* for a server: the task that it would hold, or RANK_NONE */
	bool is_hidden; /* by hidepid, so only its pid is known */
};

struct job_processes {
	struct job_process *items; /* oldest first */
	size_t count;
};
BEGINS_WITH_ITEMS(struct job_processes);

/* Every process of the job, with or without cgroups. */
struct job_processes job_processes_list_all(uint32_t job);

/* The job's own processes and its servers: no session, and nothing else of devssh's. */
struct job_processes job_processes_list(uint32_t job);
