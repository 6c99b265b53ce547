/* The job's processes on this node, less those that a server or a session started. */
#pragma once

#include "spank/server/base/processes.h"

#define AUTO_JOB_PROCESSES __attribute__((cleanup(job_processes_free)))
#define SERVER_NAME "devsshd"

struct job_process {
	struct process process;
	uint32_t step;
	bool is_server, is_attach_server;
	uint32_t holds; /* for a server: the task that it would hold, or RANK_NONE */
	bool is_hidden; /* by hidepid, so only its pid is known */
};

struct job_processes {
	struct job_process *items; /* oldest first; the servers themselves are among them */
	size_t count;
};

struct job_processes job_processes_list(uint32_t job);
/* The same, with those too. */
struct job_processes job_processes_list_all(uint32_t job);
void job_processes_free(struct job_processes *in_job);
