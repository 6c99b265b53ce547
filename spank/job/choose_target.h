/* Choosing where a session lands. */
#pragma once

#include "common/auth/hello.h"
#include "common/proto/target.h"
#include "spank/job/process/job_context.h"
#include "spank/job/ranks/ranks.h"

/* Fills in all of `target`, or its refusal. The caller closes it. */
void choose_target(struct target *target, const struct job_context *job, struct purpose purpose,
		   int64_t wait_ms);

/* The same, for a rank that has been found already. */
void choose_target_of_rank(struct target *target, const struct job_context *job,
			   const struct ranked_process *rank);

/* Every server of the job gives the same name for the same place. */
struct session_directory choose_target_directory(const struct target *target,
						 const struct job_context *job);
