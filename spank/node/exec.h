/* Running a command beside each rank of this node, and reporting its output and status. */
#pragma once

#include "spank/job/process/job_context.h"

/* It returns when all have ended, and leaves nothing that they started. */
int exec_on_ranks(struct job_context *job, uint32_t step, char *const *command, struct error *err);
