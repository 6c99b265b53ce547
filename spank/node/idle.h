/* One node's answer to a server that counts the job's idle time. */
#pragma once

#include "common/util/error.h"
#include "spank/job/process/job_context.h"

int idle_answer(struct job_context *job, uint32_t step, char *const *words, struct error *err);
