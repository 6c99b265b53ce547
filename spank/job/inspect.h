/* The node's part of `devssh-resolve --check`: what in the container would stop an IDE. */
#pragma once

#include "common/proto/target.h"
#include "spank/job/process/job_context.h"

/* Writes one finding a line, after "ok " or "warn ". The caller ends up in its user namespace. */
void inspect_target(const struct job_context *job, struct target *target, int out);
