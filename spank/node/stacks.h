/* Reading the stack of each rank of this node, and those of its children. */
#pragma once

#include "spank/job/process/job_context.h"

/* common/proto/node.h describes `words`, and what this reports. */
int stacks_of_ranks(struct job_context *job, uint32_t step, char *const *words, struct error *err);
