/* Asking the controller once how a job stands, with no risk to the caller. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/util/error.h"

struct job_news {
	bool is_known;
	int64_t seconds_left; /* as in struct job */
	struct error ending;  /* as from job_ending() */
};

/* `is_open` tells whether the caller has called cluster_open(). */
struct job_news job_news_ask(uint32_t job, bool is_open, int64_t deadline);
