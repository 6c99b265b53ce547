/* The job's processes on this node, less those that a server or a session started. */
#pragma once

#include "spank/server/base/processes.h"
#include "spank/server/base/server.h"

#define AUTO_JOB_PROCESSES __attribute__((cleanup(job_processes_free)))
#define SERVER_NAME "devsshd"

struct job_process {
	struct process process;
	uint32_t step;
	bool is_attach_server;
};

struct job_processes {
	struct job_process *items; /* oldest first; the servers themselves are among them */
	size_t count;
};

struct job_processes job_processes_list(const struct server *server);
void job_processes_free(struct job_processes *in_job);
