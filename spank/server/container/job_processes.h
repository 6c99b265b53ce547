/* The job's processes on this node, less those that a server or a session started. */
#pragma once

#include "spank/server/base/processes.h"
#include "spank/server/base/server.h"

#define AUTO_CENSUS __attribute__((cleanup(census_free)))
#define SERVER_NAME "devsshd"

struct resident {
	struct process process;
	uint32_t step;
	bool is_attach_server;
};

struct census {
	struct resident *items; /* oldest first; the servers themselves are among them */
	size_t count;
};

struct census census_take(const struct server *server);
void census_free(struct census *census);
