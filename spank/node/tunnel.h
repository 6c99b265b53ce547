/* The far end of a tunnel. See common/proto/tunnel.h. */
#pragma once

#include "common/util/error.h"
#include "spank/job/process/job_context.h"

int tunnel_serve(struct job_context *job, uint32_t step, char *const *words, struct error *err);
