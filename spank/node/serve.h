/* The task of an attach step: it starts a server, as the plugin does. See common/proto/attach.h. */
#pragma once

#include "common/util/error.h"
#include "spank/job/process/job_context.h"

/* Returns when the server lets the step end. */
int serve_step(struct job_context *job, uint32_t step, char *const *words, struct error *err);
