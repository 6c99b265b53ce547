/* The task of the sessions' step: it forks a runner (common/proto/runner.h) for each connection. */
#pragma once

#include <stdint.h>

#include "common/util/error.h"
#include "spank/job/process/job_context.h"

/* Its one word is the path of the server's lifeline. It returns once that has closed. */
int sessions_serve(struct job_context *job, uint32_t step, char *const *words, struct error *err);
