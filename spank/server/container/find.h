/* Finding the containers among a job's processes. */
#pragma once

#include "common/auth/hello.h"
#include "spank/server/container/job_processes.h"

#define SURVEY_MAX 16

struct survey {
	/* For each container, its first program. A step counts once, however many tasks it has. */
	struct resident containers[SURVEY_MAX];
	size_t count;
	struct resident starting; /* is about to have a container, or may be; pid 0 if none */
	struct resident on_host;  /* the first program of another step than ours; pid 0 if none */
};

/* Looks at the one step that a wish names, or else at all. */
struct survey survey_take(const struct server *server, struct wish wish);
