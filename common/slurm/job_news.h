/* Asking the controller once how a job stands, with no risk to the caller. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/util/error.h"
#include "job.h"
#include "step.h"

struct job_news {
	bool is_known;
	int64_t seconds_left;  /* as in struct job */
	uint32_t limited_step; /* whose own limit that is, being nearer; else STEP_NONE */
	struct error ending;   /* as from cluster_job_ending() */
};

struct job_news job_news_ask(uint32_t job, int64_t deadline);

/*
 * The same for a server of `step`, whose session is beside `other_step`; either may be a named one.
 * The time left is the least of the three, and the ending may be that `step` has timed out. The
 * news is not known if one of the two no longer runs.
 */
struct job_news job_news_ask_of_steps(uint32_t job, uint32_t step, uint32_t other_step,
				      int64_t deadline);
